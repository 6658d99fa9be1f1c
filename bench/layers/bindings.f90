! The Fortran contender of `herald layers --benchmarks bindings`: each routine makes its calls as a Fortran
! program would, on arrays that it is lent.
module fortran_contender
  use, intrinsic :: iso_c_binding
  use herald
  implicit none

  type(herald_notifier) :: n
  type(herald_inbox) :: inbox
  type(herald_route) :: route
  type(herald_halo) :: halo
  type(herald_directory) :: directory

contains

  subroutine fortran_open(comm) bind(C)
    integer(c_int), value :: comm
    call herald_create(comm, n)
  end subroutine

  subroutine fortran_close() bind(C)
    call herald_destroy(inbox)
    call herald_destroy(route)
    call herald_destroy(halo)
    call herald_destroy(directory)
    call herald_destroy(n)
  end subroutine

  subroutine fortran_notify(count, receivers) bind(C)
    integer(c_int), value :: count
    integer(c_int), intent(in) :: receivers(count)
    call herald_notify(n, receivers, inbox)
  end subroutine

  type(c_ptr) function fortran_payload(count, receivers, width, values) bind(C)
    integer(c_int), value :: count, width
    integer(c_int), intent(in) :: receivers(count)
    integer(c_int64_t), intent(in) :: values(width, count)
    integer(c_int64_t), pointer :: arrived(:, :)
    call herald_notify_payload(n, receivers, values, inbox)
    call herald_values(inbox, arrived)
    fortran_payload = c_loc(arrived)
  end function

  type(c_ptr) function fortran_payloadv(count, receivers, values, offsets) bind(C)
    integer(c_int), value :: count
    integer(c_int), intent(in) :: receivers(count), offsets(count + 1)
    integer(c_int64_t), intent(in) :: values(offsets(count + 1) - 1)
    integer(c_int64_t), pointer :: arrived(:)
    call herald_notify_payloadv(n, receivers, values, offsets, inbox)
    call herald_values(inbox, arrived)
    fortran_payloadv = c_loc(arrived)
  end function

  type(c_ptr) function fortran_senders(count) bind(C)
    integer(c_size_t), intent(out) :: count
    count = size(inbox%senders)
    fortran_senders = c_loc(inbox%senders)
  end function

  !> Makes a route, a halo and a directory.
  subroutine fortran_make_helpers(count, owners, indices, ids, values) bind(C)
    integer(c_int), value :: count
    integer(c_int), intent(in) :: owners(count)
    integer(c_int64_t), intent(in) :: indices(count), ids(count), values(count)
    call herald_route_create(n, owners, route)
    call herald_halo_create(n, int(count, c_int64_t), owners, indices + 1, halo)
    call herald_directory_create(n, 0_c_int64_t, directory)
    call herald_directory_insert(directory, ids, values)
  end subroutine

  subroutine fortran_route(count, items, arrivals, arrived, back) bind(C)
    integer(c_int), value :: count, arrivals
    integer(c_int64_t), intent(in) :: items(count)
    integer(c_int64_t), intent(inout) :: arrived(arrivals), back(count)
    call herald_route_forward(route, items, arrived)
    call herald_route_reverse(route, arrived, back)
  end subroutine

  subroutine fortran_update(count, owned, ghosts) bind(C)
    integer(c_int), value :: count
    integer(c_int64_t), intent(in) :: owned(count)
    integer(c_int64_t), intent(inout) :: ghosts(count)
    call herald_halo_update(halo, owned, ghosts)
  end subroutine

  subroutine fortran_accumulate(count, ghosts, owned) bind(C)
    integer(c_int), value :: count
    integer(c_int64_t), intent(in) :: ghosts(count)
    integer(c_int64_t), intent(inout) :: owned(count)
    call herald_halo_accumulate(halo, ghosts, owned, HERALD_SUM)
  end subroutine

  subroutine fortran_find(count, ids, found) bind(C)
    integer(c_int), value :: count
    integer(c_int64_t), intent(in) :: ids(count)
    integer(c_int64_t), intent(inout) :: found(count)
    call herald_directory_find(directory, ids, found)
  end subroutine

end module
