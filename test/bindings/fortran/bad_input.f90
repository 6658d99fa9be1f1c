module bad_input
  use checks
  implicit none

contains

  subroutine test_bad_calls(n)
    type(herald_notifier), intent(in) :: n
    type(herald_notifier) :: unmade
    type(herald_inbox) :: in
    integer :: ierror, offsets(3)
    real :: values(3)

    values = 0
    offsets = [1, 4, 4]
    call herald_notify(n, [next], in, ierror)
    call check(ierror == HERALD_OK, "ierror after success")
    call herald_notify(n, [spoilt(0, ranks)], in, ierror)
    call check_blame(ierror, "out of range")
    call herald_notify_payload(n, [0, 0], values(:spoilt(2, 3)), in, ierror)
    call check_blame(ierror, "the last dimension of values is 3, not 2")
    call herald_notify_payloadv(n, [0], values, offsets(:spoilt(2, 3)), in, ierror)
    call check_blame(ierror, "the size of offsets is 3, not 2")
    call herald_notify_payloadv(n, [0], values, [spoilt(1, 0), 4], in, ierror)
    call check_blame(ierror, "the first offset is 0, not 1")
    call herald_notify_payloadv(n, [0], values, [1, spoilt(4, 9)], in, ierror)
    call check_blame(ierror, "the last offset is 9, not 4")
    call herald_notify_payloadv(n, [0, 0], values, [1, spoilt(2, -7), 4], in, ierror)
    call check_blame(ierror, "offsets decrease")
    call check(all(in%senders == [previous]), "an inbox after errors")

    call herald_notify(unmade, [0], in, ierror)
    call check(ierror == HERALD_BAD_INPUT, "a notifier that was not made")
    call herald_destroy(in)
  end subroutine

  subroutine test_bad_helpers(n)
    type(herald_notifier), intent(in) :: n
    type(herald_route) :: route
    type(herald_halo) :: halo
    type(herald_halo_request) :: request
    type(herald_directory) :: directory
    integer :: ierror, ones(2), given(2, 2)
    integer, target :: room(2, 2), ghosts(2)

    ones = 1
    given = 0
    call herald_route_create(n, [spoilt(0, -1)], route, ierror)
    call check_blame(ierror, "owner -1")
    call herald_route_create(n, [next], route)
    call herald_route_forward(route, given(:, :spoilt(1, 2)), room(:, :1), ierror)
    call check_blame(ierror, "the last dimension of the input is 2, not 1")
    call herald_route_reverse(route, given(:, :1), room(:, :spoilt(1, 0)), ierror)
    call check_blame(ierror, "the last dimension of the result is 0, not 1")
    call herald_route_forward(route, given(:, :1), room(:spoilt(2, 1), :1), ierror)
    call check_blame(ierror, "the width of the result is 1, not 2")

    call herald_halo_create(n, 1, [next], [spoilt(1, 0)], halo, ierror)
    call check_blame(ierror, "indices count from 1")
    call herald_halo_create(n, 1, [next], ones(:spoilt(1, 2)), halo, ierror)
    call check_blame(ierror, "the size of indices is 2, not 1")
    call herald_halo_create(n, 1, [ranks - 1], [1], halo)  ! So that all ranks hear from the last.
    call herald_halo_update(halo, given(:, :spoilt(1, 2)), room(:, :1), ierror)
    call check_blame(ierror, "the last dimension of owned is 2, not 1")
    call herald_halo_update(halo, given(:, :1), room(:spoilt(2, 1), :1), ierror)
    call check_blame(ierror, "the width of ghosts is 1, not 2")
    call herald_halo_start_update(halo, ones(:1), ghosts(:spoilt(1, 2)), request)
    call herald_halo_wait(request, ierror)
    call check_blame(ierror, "the last dimension of ghosts is 2, not 1")

    call herald_directory_create(n, [0, 0], directory)
    call herald_directory_insert(directory, [1_int64], given(:, :spoilt(1, 2)), ierror)
    call check_blame(ierror, "the last dimension of values is 2, not 1")
    call herald_directory_find(directory, [1_int64], room(:spoilt(2, 1), :1), ierror)
    call check_blame(ierror, "the width of values is 1, not 2")
    call herald_directory_update(directory, [1_int64], real(given(:, :1)), ierror)
    call check(index(herald_error_message(), "another type") > 0, "reals for a directory of integers")

    call herald_destroy(route)
    call herald_destroy(halo)
    call herald_destroy(directory)
  end subroutine

end module
