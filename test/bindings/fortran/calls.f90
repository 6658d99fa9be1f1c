! Shapes, sections with strides, and counting from 1.
module calls
  use checks
  implicit none

  type :: cell
    real(real64) :: mass
    integer :: first
    integer(int16) :: level
  end type

contains

  subroutine test_three_calls(n)
    type(herald_notifier), intent(in) :: n
    type(herald_inbox) :: in
    integer :: receivers(4), i, trip
    integer(int64) :: offsets(5)
    real(real64) :: table(4, 6)
    real(real64), pointer :: flat(:), columns(:, :)
    type(cell) :: cells(3)

    receivers = [next, -1, next, -1]
    call herald_notify(n, receivers(::2), in)
    call check(size(in%senders) == 1 .and. in%senders(1) == previous, "notify")
    call herald_notify(n, receivers(:0), in)
    call check(size(in%senders) == 0, "a notify of nobody")

    table = reshape([(i + 100*rank, i=1, 24)], [4, 6])
    call herald_notify_payload(n, receivers(::2), table(1:3:2, 5:2:-3), in)
    call herald_values(in, columns)
    call check(all(shape(columns) == [2, 2]) .and. all(in%offsets == [1, 2, 3]), "the shape of a payload")
    call check(all(columns - 100*previous == reshape([17, 19, 5, 7], [2, 2])), "a payload of a section")

    offsets = [1, 0, 1, 0, 7]
    call herald_notify_payloadv(n, receivers(::2), table(2, :), offsets(::2), in)
    do trip = 1, 2
      call herald_values(in, flat)
      call herald_notify_payloadv(n, in%senders, flat, in%offsets, in)
    end do
    call herald_values(in, flat)
    call check(all(in%senders == previous) .and. all(in%offsets == [1, 1, 7]), "the offsets of an echo")
    call check(all(flat - 100*previous == [2, 6, 10, 14, 18, 22]), "the values of an echo")

    cells = [cell(0.5, 1, 9_int16), cell(1.5, 3, 9_int16), cell(2.5, 4, 9_int16)]
    call herald_notify_payloadv(n, receivers(::2), cells%mass, cells%first, in)
    call herald_values(in, flat)
    call check(all(flat == cells%mass) .and. all(in%offsets == [1, 3, 4]), "components of an array")

    call herald_notify_payloadv(n, receivers(:0), table(:, :0), offsets(:0), in)
    call herald_values(in, columns)
    call check(all(shape(columns) == [4, 0]) .and. all(in%offsets == [1]), "a payloadv to nobody")
    call herald_destroy(in)
  end subroutine

  !> gfortran 12 takes these for contiguous.
  subroutine test_associate_names(n)
    type(herald_notifier), intent(in) :: n
    type(herald_inbox) :: in
    type(herald_route) :: route
    type(herald_halo) :: halo
    type(herald_halo_request) :: request
    type(herald_directory) :: directory
    integer :: ranks(2, 2), i, ierror
    integer(int64) :: keys(2, 2)
    integer, target :: table(3, 2, 2)
    integer, pointer :: flat(:)
    integer :: sent(4)

    ranks = reshape([next, -1, next, -1], [2, 2])
    keys = reshape([2*rank, -1, 2*rank + 1, -1], [2, 2])
    table = reshape([(i + 100*rank, i=1, 12)], [3, 2, 2])
    sent = [1, 4, 7, 10] + 100*previous
    associate (to => ranks(1, :), ids => keys(1, :), mine => table(1, :, :), theirs => table(2, :, :))
      call herald_notify_payload(n, to, mine, in)
      call herald_values(in, flat)
      call check(all(flat == sent), "a payload of an associate name")

      call herald_route_create(n, to, route)
      call herald_route_forward(route, mine, theirs)
      call check(all([table(2, :, :)] == sent), "a route into an associate name")
      call herald_route_reverse(route, mine + 1, theirs)
      call check(all([table(2, :, :)] == [2, 5, 8, 11] + 100*next), "a route back into an associate name")

      call herald_halo_create(n, 2, to, [1, 2], halo)
      call herald_halo_update(halo, mine, theirs)
      call check(all([table(2, :, :)] == [1, 4, 7, 10] + 100*next), "an update of an associate name")
      call herald_halo_accumulate(halo, mine, theirs, HERALD_SUM)
      call check(all([table(2, :, :)] == sent + [1, 4, 7, 10] + 100*next), "a sum into an associate name")
      call herald_halo_start_update(halo, mine, theirs, request)
      call herald_halo_wait(request, ierror)
      call check(ierror == HERALD_BAD_INPUT, "an associate name with strides cannot be written later")

      call herald_directory_create(n, [0, 0], directory)
      call herald_directory_insert(directory, ids, mine)
      call herald_directory_find(directory, ids, theirs)
      call check(all(table(2, :, :) == table(1, :, :)), "a directory of associate names")
    end associate
    call check(all([table(3, :, :)] == [3, 6, 9, 12] + 100*rank), "what lies between stays")
    call herald_destroy(in)
    call herald_destroy(route)
    call herald_destroy(halo)
    call herald_destroy(directory)
  end subroutine

  !> gfortran marks an assumed size by an upper bound of -1, which a real array may have too.
  subroutine test_any_bounds(n)
    type(herald_notifier), intent(in) :: n
    type(herald_inbox) :: in
    type(herald_halo) :: halo
    type(herald_halo_request) :: request
    integer, allocatable, target :: none(:), below(:)
    integer, target :: fixed(-2:-1)
    integer, pointer :: values(:)

    allocate (none(0:-1), below(-2:-1))
    below = rank
    fixed = rank
    call herald_notify_payload(n, none, none, in)
    call herald_notify_payload(n, [next, next], below, in)
    call herald_notify_payload(n, [next, next], fixed, in)
    call herald_values(in, values)
    call check(all(values == [previous, previous]), "negative bounds")

    call herald_halo_create(n, 2, [next, next], [1, 2], halo)
    call herald_halo_start_update(halo, fixed, below, request)
    call herald_halo_wait(request)
    call check(all(below == next), "negative bounds of ghosts")
    call update_through_pointer(fixed)
    call herald_destroy(halo)
    call herald_destroy(in)
  contains
    subroutine update_through_pointer(ghosts)
      integer, pointer, contiguous, intent(in) :: ghosts(:)
      call herald_halo_update(halo, below, ghosts)
      call check(all(ghosts == modulo(rank + 2, ranks)), "negative bounds of a pointer")
    end subroutine
  end subroutine

  subroutine test_route(n)
    type(herald_notifier), intent(in) :: n
    type(herald_route) :: route
    type(herald_inbox) :: in
    integer :: items(2, 3), room(4, 4), back(2, 3)
    integer, pointer :: values(:)

    call herald_route_create(n, [next, HERALD_DROP, next], route)
    call check(herald_route_size(route) == 3 .and. herald_route_arrivals(route) == 2, "a route's counts")
    call check(all(herald_route_receivers(route) == [next]), "a route's receivers")
    call check(all(herald_route_senders(route) == [previous]), "a route's senders")
    call check(all(herald_route_arrival_offsets(route) == [1, 3]), "a route's offsets")

    items = reshape([rank, 1, rank, 2, rank, 3], [2, 3])
    room = -1
    call herald_route_forward(route, items, room(::2, ::2))
    call check(all(room(::2, ::2) == reshape([previous, 1, previous, 3], [2, 2])), "forward into a section")
    call check(count(room == -1) == 12, "the gaps of a section")
    back = -1
    call herald_route_reverse(route, room(::2, ::2), back)
    items(:, 2) = 0
    call check(all(back == items), "reverse")

    call herald_route_forwardv(route, [1, 2, 3, rank], [1, 3, 4, 5], in)
    call herald_values(in, values)
    call check(all(values == [1, 2, previous]) .and. all(in%offsets == [1, 3, 4]), "forwardv")
    call herald_route_reversev(route, values, in%offsets, in)
    call herald_values(in, values)
    call check(all(values == [1, 2, rank]) .and. all(in%offsets == [1, 3, 3, 4]), "reversev")
    call herald_destroy(in)
    call herald_destroy(route)
  end subroutine

  subroutine test_halo(n)
    type(herald_notifier), intent(in) :: n
    type(herald_halo) :: halo
    type(herald_halo_request) :: request
    type(cell) :: cells(4)
    integer, target :: field(2, 4)
    logical :: done

    ! Two owned entries, and then two ghosts of the next rank's second.
    call herald_halo_from_ids(n, [1_int64, 2_int64] + 10*rank, [2_int64, 2_int64] + 10*next, halo)
    call check(all(herald_halo_senders(halo) == [next]), "a halo's senders")
    call check(all(herald_halo_receivers(halo) == [previous]), "a halo's receivers")

    cells = cell(rank, 7, 9_int16)
    call herald_halo_update(halo, cells(:2)%mass, cells(3:)%mass)
    call check(all(cells%mass == [rank, rank, next, next]) .and. all(cells%first == 7), "an update of components")

    field = reshape([1, 2, 3, rank, 0, 0, 0, 0], [2, 4])
    call herald_halo_start_update(halo, field(:, :2), field(:, 3:), request)
    done = .false.
    do while (.not. done)
      call herald_halo_test(request, done)
    end do
    call herald_halo_wait(request)
    call check(all(field(1, 3:) == 3) .and. all(field(2, 3:) == next), "a non-blocking update")

    call herald_halo_start_accumulate(halo, field(:, 3:), field(:, :2), HERALD_SUM, request)
    call herald_halo_wait(request)
    call check(all(field(:, :2) == reshape([1, 2, 9, 3*rank], [2, 2])), "a non-blocking accumulation")
    call herald_halo_accumulate(halo, field(1, 3:), field(1, :2), HERALD_MIN)
    call check(all(field(:, :2) == reshape([1, 2, 3, 3*rank], [2, 2])), "an accumulation into a row")
    call herald_destroy(halo)
  end subroutine

  subroutine test_directory(n)
    type(herald_notifier), intent(in) :: n
    type(herald_directory) :: directory
    integer(int64) :: ids(3)
    integer :: found(3, 2)

    ids = [int(rank, int64), -1_int64, 1000_int64]
    call herald_directory_create(n, [-1, -2], directory)
    call herald_directory_insert(directory, ids(::2), reshape([rank, 1, rank, 2], [2, 2]))
    call herald_directory_update(directory, ids(3:), reshape([rank, 3], [2, 1]))
    call herald_directory_erase(directory, ids(:1))
    found = 0
    call herald_directory_find(directory, ids(::2), found(::2, :))
    call check(all(found == reshape([-1, 0, -2, ranks - 1, 0, 3], [3, 2])), "a directory of pairs")
    call check(ranks > 1 .or. herald_directory_local_size(directory) == 1, "a directory's size")
    call herald_destroy(directory)
  end subroutine

end module
