! Ghost exchange: discovers once who holds copies of whose entries, for any number of exchanges.
module herald_halos
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use herald_arrays
  use herald_errors
  use herald_notifiers
  implicit none
  private
  public :: herald_halo_create, herald_halo_from_ids, herald_destroy, herald_halo_test, herald_halo_wait
  public :: herald_halo_receivers, herald_halo_senders, exchange

  enum, bind(C)
    enumerator :: HERALD_SUM = 1, HERALD_PRODUCT, HERALD_MIN, HERALD_MAX
  end enum
  public :: HERALD_SUM, HERALD_PRODUCT, HERALD_MIN, HERALD_MAX

  type, bind(C) :: c_halo_info
    integer(c_size_t) :: owned_count = 0, ghost_count = 0, receiver_count = 0
    type(c_ptr) :: receivers = c_null_ptr
    integer(c_size_t) :: sender_count = 0
    type(c_ptr) :: senders = c_null_ptr
  end type

  type, public :: herald_halo
    private
    type(c_ptr) :: handle = c_null_ptr
    type(c_halo_info) :: info
  end type

  type, public :: herald_halo_request
    type(c_ptr), private :: handle = c_null_ptr
  end type

  interface herald_halo_create
    module procedure create_from_int32, create_from_int64
  end interface

  interface herald_destroy
    module procedure destroy_halo
  end interface

  interface
    integer(c_int) function c_halo_create(notifier, owned_count, owners, indices, ghost_count, halo) &
      bind(C, name="herald_halo_create")
      import
      type(c_ptr), value :: notifier
      integer(c_size_t), value :: owned_count, ghost_count
      integer(c_int), intent(in) :: owners(*)
      integer(c_int64_t), intent(in) :: indices(*)
      type(c_ptr), intent(out) :: halo
    end function

    integer(c_int) function c_from_ids(notifier, owned_ids, owned_count, ghost_ids, ghost_count, halo) &
      bind(C, name="herald_halo_from_ids")
      import
      type(c_ptr), value :: notifier
      integer(c_int64_t), intent(in) :: owned_ids(*), ghost_ids(*)
      integer(c_size_t), value :: owned_count, ghost_count
      type(c_ptr), intent(out) :: halo
    end function

    subroutine c_halo_destroy(halo) bind(C, name="herald_halo_destroy")
      import
      type(c_ptr), intent(inout) :: halo
    end subroutine

    type(c_halo_info) function c_halo_describe(halo) bind(C, name="herald_halo_describe")
      import
      type(c_ptr), value :: halo
    end function

    integer(c_int) function c_halo_update(halo, owned, ghosts, entry_size) bind(C, name="herald_halo_update")
      import
      type(c_ptr), value :: halo, owned, ghosts
      integer(c_size_t), value :: entry_size
    end function

    integer(c_int) function c_start_update(halo, owned, ghosts, entry_size, request) &
      bind(C, name="herald_halo_start_update")
      import
      type(c_ptr), value :: halo, owned, ghosts
      integer(c_size_t), value :: entry_size
      type(c_ptr), intent(out) :: request
    end function

    integer(c_int) function c_accumulate(halo, ghosts, owned, element, width, op) &
      bind(C, name="herald_halo_accumulate")
      import
      type(c_ptr), value :: halo, ghosts, owned
      integer(c_int), value :: element, op
      integer(c_size_t), value :: width
    end function

    integer(c_int) function c_start_accumulate(halo, ghosts, owned, element, width, op, request) &
      bind(C, name="herald_halo_start_accumulate")
      import
      type(c_ptr), value :: halo, ghosts, owned
      integer(c_int), value :: element, op
      integer(c_size_t), value :: width
      type(c_ptr), intent(out) :: request
    end function

    integer(c_int) function c_halo_test(request, done) bind(C, name="herald_halo_test")
      import
      type(c_ptr), value :: request
      integer(c_int), intent(inout) :: done
    end function

    integer(c_int) function c_halo_wait(request) bind(C, name="herald_halo_wait")
      import
      type(c_ptr), intent(inout) :: request
    end function

    integer(c_int) function c_halo_refuse(halo, is_update, cause, request) bind(C, name="herald_halo_refuse")
      import
      type(c_ptr), value :: halo
      integer(c_int), value :: is_update
      character(kind=c_char), intent(in) :: cause(*)
      type(c_ptr), optional, intent(out) :: request
    end function
  end interface

contains

  !> Collective. Ghost i is a copy of entry indices(i) of rank owners(i).
  subroutine create_from_int64(notifier, owned_count, owners, indices, halo, ierror)
    type(herald_notifier), intent(in) :: notifier
    integer(int64), intent(in) :: owned_count, indices(:)
    integer(c_int), intent(in) :: owners(:)
    type(herald_halo), intent(out) :: halo
    integer, optional, intent(out) :: ierror
    integer(c_size_t) :: count
    integer(c_int) :: status
    count = size(owners, kind=c_size_t)
    if (size(indices, kind=c_size_t) /= count) then
      status = c_refuse(notifier, mismatch("the size of indices", size(indices, kind=c_size_t), count))
    else if (any(indices < 1)) then
      status = c_refuse(notifier, mismatch("indices count from 1, but the least", minval(indices), 1_c_size_t))
    else
      status = c_halo_create(handle_of(notifier), owned_count, owners, indices - 1, count, halo%handle)
    end if
    halo%info = c_halo_describe(halo%handle)
    call report(status, ierror)
  end subroutine

  subroutine create_from_int32(notifier, owned_count, owners, indices, halo, ierror)
    type(herald_notifier), intent(in) :: notifier
    integer(int32), intent(in) :: owned_count, indices(:)
    integer(c_int), intent(in) :: owners(:)
    type(herald_halo), intent(out) :: halo
    integer, optional, intent(out) :: ierror
    call create_from_int64(notifier, int(owned_count, int64), owners, int(indices, int64), halo, ierror)
  end subroutine

  !> Collective. Ghost i is a copy of the entry, on any rank, whose id is ghost_ids(i).
  subroutine herald_halo_from_ids(notifier, owned_ids, ghost_ids, halo, ierror)
    type(herald_notifier), intent(in) :: notifier
    integer(int64), intent(in) :: owned_ids(:), ghost_ids(:)
    type(herald_halo), intent(out) :: halo
    integer, optional, intent(out) :: ierror
    call report(c_from_ids(handle_of(notifier), owned_ids, size(owned_ids, kind=c_size_t), &
                           ghost_ids, size(ghost_ids, kind=c_size_t), halo%handle), ierror)
    halo%info = c_halo_describe(halo%handle)
  end subroutine

  subroutine destroy_halo(halo)
    type(herald_halo), intent(inout) :: halo
    call c_halo_destroy(halo%handle)
    halo%info = c_halo_info()
  end subroutine

  !> Of an update from here, ascending.
  function herald_halo_receivers(halo) result(receivers)
    type(herald_halo), intent(in) :: halo
    integer(c_int), allocatable :: receivers(:)
    allocate (receivers, source=ranks_at(halo%info%receivers, halo%info%receiver_count))
  end function

  !> Of an update here, ascending.
  function herald_halo_senders(halo) result(senders)
    type(herald_halo), intent(in) :: halo
    integer(c_int), allocatable :: senders(:)
    allocate (senders, source=ranks_at(halo%info%senders, halo%info%sender_count))
  end function

  !> An accumulation if it has an `op`, or else an update. Non-blocking if it has a `request`.
  integer(c_int) function exchange(halo, owned, ghosts, op, request) result(status)
    type(herald_halo), intent(in) :: halo
    type(array), intent(in) :: owned, ghosts
    integer(c_int), optional, intent(in) :: op
    type(herald_halo_request), optional, intent(out) :: request
    if (owned%items /= halo%info%owned_count) then
      status = refuse(mismatch("the last dimension of owned", owned%items, halo%info%owned_count))
    else if (ghosts%items /= halo%info%ghost_count) then
      status = refuse(mismatch("the last dimension of ghosts", ghosts%items, halo%info%ghost_count))
    else if (ghosts%width /= owned%width) then
      status = refuse(mismatch("the width of ghosts", ghosts%width, owned%width))
    else if (present(request) .and. merge(owned%is_copy, ghosts%is_copy, present(op))) then
      status = refuse(c_text("the result of a non-blocking exchange must be contiguous"))
    else if (present(op) .and. present(request)) then
      status = c_start_accumulate(halo%handle, ghosts%address, owned%address, owned%element, owned%width, op, &
                                  request%handle)
    else if (present(op)) then
      status = c_accumulate(halo%handle, ghosts%address, owned%address, owned%element, owned%width, op)
    else if (present(request)) then
      status = c_start_update(halo%handle, owned%address, ghosts%address, owned%item_bytes, request%handle)
    else
      status = c_halo_update(halo%handle, owned%address, ghosts%address, owned%item_bytes)
    end if
    call release(owned, written=present(op))
    call release(ghosts, written=.not. present(op))
  contains
    integer(c_int) function refuse(cause)
      character(*, c_char), intent(in) :: cause
      if (present(request)) then
        refuse = c_halo_refuse(halo%handle, merge(0, 1, present(op)), cause, request%handle)
      else
        refuse = c_halo_refuse(halo%handle, merge(0, 1, present(op)), cause)
      end if
    end function
  end function

  !> Finishes the exchange if that takes no waiting. The request still needs its wait.
  subroutine herald_halo_test(request, done, ierror)
    type(herald_halo_request), intent(in) :: request
    logical, intent(out) :: done
    integer, optional, intent(out) :: ierror
    integer(c_int) :: answer
    answer = 0
    call report(c_halo_test(request%handle, answer), ierror)
    done = answer /= 0
  end subroutine

  !> Finishes the exchange, and reports any bad input.
  subroutine herald_halo_wait(request, ierror)
    type(herald_halo_request), intent(inout) :: request
    integer, optional, intent(out) :: ierror
    call report(c_halo_wait(request%handle), ierror)
  end subroutine

end module
