! The body of a test, for values of the type ELEMENT.
    type(herald_notifier), intent(in) :: n
    type(herald_inbox) :: in
    type(herald_route) :: route
    type(herald_halo) :: halo
    type(herald_directory) :: directory
    ELEMENT :: mine(3), theirs(3), got(3), missing
    ELEMENT, pointer :: values(:)

    mine = [1, 2, 3] + rank
    theirs = [1, 2, 3] + previous
    call herald_notify_payload(n, [next, next, next], mine, in)
    call herald_values(in, values)
    call check(size(values) == 3 .and. all(values == theirs), "a payload of each kind")
    call herald_notify_payloadv(n, [next], mine(2:), [1, 3], in)
    call herald_values(in, values)
    call check(size(values) == 2 .and. all(values == theirs(2:)), "a payloadv of each kind")

    call herald_route_create(n, [next, next, next], route)
    call herald_route_forward(route, mine, got)
    call check(all(got == theirs), "a route of each kind")

    call herald_halo_create(n, 3, [previous, previous, previous], [1, 2, 3], halo)
    got = 0
    call herald_halo_update(halo, mine, got)
    call check(all(got == theirs), "an update of each kind")
    got = 3
    call herald_halo_accumulate(halo, theirs, got, HERALD_PRODUCT)
    call check(all(got == 3*mine), "an accumulation of each kind")

    missing = -1
    call herald_directory_create(n, missing, directory)
    call herald_directory_insert(directory, [int(rank, int64)], mine(:1))
    call herald_directory_find(directory, [int(previous, int64), -5_int64], got(:2))
    call check(got(1) == theirs(1) .and. got(2) == missing, "a directory of each kind")

    call herald_destroy(in)
    call herald_destroy(route)
    call herald_destroy(halo)
    call herald_destroy(directory)
#undef ELEMENT
