! The calls that take values, for one type: ELEMENT declares it, and ELEMENT_CODE names it to C.
! Their arrays are `contiguous`, so the compiler packs a section with strides, and unpacks a result.
  implicit none
  private

  public :: herald_values
  interface herald_values
    module procedure flat_values, values_by_item
  end interface

  public :: herald_notify_payload
  interface herald_notify_payload
    module procedure typed_notify_payload
  end interface

  public :: herald_notify_payloadv
  interface herald_notify_payloadv
    module procedure notify_payloadv_int32, notify_payloadv_int64
  end interface

  public :: herald_route_forward
  interface herald_route_forward
    module procedure typed_route_forward
  end interface

  public :: herald_route_reverse
  interface herald_route_reverse
    module procedure typed_route_reverse
  end interface

  public :: herald_route_forwardv
  interface herald_route_forwardv
    module procedure route_forwardv_int32, route_forwardv_int64
  end interface

  public :: herald_route_reversev
  interface herald_route_reversev
    module procedure route_reversev_int32, route_reversev_int64
  end interface

  public :: herald_directory_create
  interface herald_directory_create
    module procedure typed_directory_create
  end interface

  public :: herald_directory_insert
  interface herald_directory_insert
    module procedure typed_directory_insert
  end interface

  public :: herald_directory_update
  interface herald_directory_update
    module procedure typed_directory_update
  end interface

  public :: herald_directory_find
  interface herald_directory_find
    module procedure typed_directory_find
  end interface

  public :: herald_halo_update
  interface herald_halo_update
    module procedure typed_halo_update
  end interface

  public :: herald_halo_accumulate
  interface herald_halo_accumulate
    module procedure typed_halo_accumulate
  end interface

  public :: herald_halo_start_update
  interface herald_halo_start_update
    module procedure typed_halo_start_update
  end interface

  public :: herald_halo_start_accumulate
  interface herald_halo_start_accumulate
    module procedure typed_halo_start_accumulate
  end interface

contains

  type(array) function untyped(values)
    ELEMENT, target, intent(in) :: values(..)
    untyped = array_of(values, ELEMENT_CODE, storage_size(values))
  end function

  !> A pointer keeps its bounds, and `untyped` would take an upper one of -1 for gfortran's mark of an assumed size.
  type(array) function pointed_at(values)
    ELEMENT, contiguous, pointer, intent(in) :: values(..)
    pointed_at = untyped(values)
    if (pointed_at%items >= 0) return
    pointed_at%items = size(values, rank(values), c_size_t)
    if (size(values) > 0) pointed_at%address = c_loc(values)
  end function

  !> Points at all the inbox's values, end to end.
  subroutine flat_values(inbox, values)
    type(herald_inbox), intent(in) :: inbox
    ELEMENT, pointer, intent(out) :: values(:)
    type(array) :: held
    held = values_of(inbox, ELEMENT_CODE)
    call c_f_pointer(held%address, values, [held%width*held%items])
  end subroutine

  !> The same, with one item in each column.
  subroutine values_by_item(inbox, values)
    type(herald_inbox), intent(in) :: inbox
    ELEMENT, pointer, intent(out) :: values(:, :)
    type(array) :: held
    held = values_of(inbox, ELEMENT_CODE)
    call c_f_pointer(held%address, values, [held%width, held%items])
  end subroutine

  !> Sends one item to each entry of `receivers`.
  subroutine typed_notify_payload(notifier, receivers, values, inbox, ierror)
    type(herald_notifier), intent(in) :: notifier
    integer(c_int), intent(in) :: receivers(:)
    ELEMENT, contiguous, target, intent(in) :: values(..)
    type(herald_inbox), intent(inout) :: inbox
    integer, optional, intent(out) :: ierror
    call report(notify_payload(notifier, receivers, untyped(values), inbox), ierror)
  end subroutine

  !> Sends items offsets(i) to offsets(i + 1) - 1 to receivers(i).
  subroutine notify_payloadv_int32(notifier, receivers, values, offsets, inbox, ierror)
    type(herald_notifier), intent(in) :: notifier
    integer(c_int), intent(in) :: receivers(:)
    ELEMENT, contiguous, target, intent(in) :: values(..)
    integer(int32), intent(in) :: offsets(:)
    type(herald_inbox), intent(inout) :: inbox
    integer, optional, intent(out) :: ierror
    call take_offsets(inbox, offsets)
    call report(notify_payloadv(notifier, receivers, untyped(values), inbox), ierror)
  end subroutine

  subroutine notify_payloadv_int64(notifier, receivers, values, offsets, inbox, ierror)
    type(herald_notifier), intent(in) :: notifier
    integer(c_int), intent(in) :: receivers(:)
    ELEMENT, contiguous, target, intent(in) :: values(..)
    integer(int64), intent(in) :: offsets(:)
    type(herald_inbox), intent(inout) :: inbox
    integer, optional, intent(out) :: ierror
    call take_offsets(inbox, offsets)
    call report(notify_payloadv(notifier, receivers, untyped(values), inbox), ierror)
  end subroutine

  !> The items arrive ordered by sender, then in the sender's order.
  subroutine typed_route_forward(route, items, arrived, ierror)
    type(herald_route), intent(in) :: route
    ELEMENT, contiguous, target, intent(in) :: items(..)
    ELEMENT, contiguous, target, intent(inout) :: arrived(..)
    integer, optional, intent(out) :: ierror
    call report(move_items(route, .true., untyped(items), untyped(arrived)), ierror)
  end subroutine

  !> Sends one answer for each arrived item back, into the original order.
  subroutine typed_route_reverse(route, answers, back, ierror)
    type(herald_route), intent(in) :: route
    ELEMENT, contiguous, target, intent(in) :: answers(..)
    ELEMENT, contiguous, target, intent(inout) :: back(..)
    integer, optional, intent(out) :: ierror
    call report(move_items(route, .false., untyped(answers), untyped(back)), ierror)
  end subroutine

  !> Each of the route's items has any number of values, and arrives as one message.
  subroutine route_forwardv_int32(route, values, offsets, inbox, ierror)
    type(herald_route), intent(in) :: route
    ELEMENT, contiguous, target, intent(in) :: values(..)
    integer(int32), intent(in) :: offsets(:)
    type(herald_inbox), intent(inout) :: inbox
    integer, optional, intent(out) :: ierror
    call take_offsets(inbox, offsets)
    call report(move_messages(route, .true., untyped(values), inbox), ierror)
  end subroutine

  subroutine route_forwardv_int64(route, values, offsets, inbox, ierror)
    type(herald_route), intent(in) :: route
    ELEMENT, contiguous, target, intent(in) :: values(..)
    integer(int64), intent(in) :: offsets(:)
    type(herald_inbox), intent(inout) :: inbox
    integer, optional, intent(out) :: ierror
    call take_offsets(inbox, offsets)
    call report(move_messages(route, .true., untyped(values), inbox), ierror)
  end subroutine

  !> Message i of the inbox answers item i.
  subroutine route_reversev_int32(route, values, offsets, inbox, ierror)
    type(herald_route), intent(in) :: route
    ELEMENT, contiguous, target, intent(in) :: values(..)
    integer(int32), intent(in) :: offsets(:)
    type(herald_inbox), intent(inout) :: inbox
    integer, optional, intent(out) :: ierror
    call take_offsets(inbox, offsets)
    call report(move_messages(route, .false., untyped(values), inbox), ierror)
  end subroutine

  subroutine route_reversev_int64(route, values, offsets, inbox, ierror)
    type(herald_route), intent(in) :: route
    ELEMENT, contiguous, target, intent(in) :: values(..)
    integer(int64), intent(in) :: offsets(:)
    type(herald_inbox), intent(inout) :: inbox
    integer, optional, intent(out) :: ierror
    call take_offsets(inbox, offsets)
    call report(move_messages(route, .false., untyped(values), inbox), ierror)
  end subroutine

  !> `missing` is found for an id with no entry. It also sets the values' type and width.
  subroutine typed_directory_create(notifier, missing, directory, ierror)
    type(herald_notifier), intent(in) :: notifier
    ELEMENT, contiguous, target, intent(in) :: missing(..)
    type(herald_directory), intent(out) :: directory
    integer, optional, intent(out) :: ierror
    call report(create_directory(notifier, untyped(missing), directory), ierror)
  end subroutine

  !> Adds the ids that are missing. Of several values for one id, the first stays.
  subroutine typed_directory_insert(directory, ids, values, ierror)
    type(herald_directory), intent(in) :: directory
    integer(int64), intent(in) :: ids(:)
    ELEMENT, contiguous, target, intent(in) :: values(..)
    integer, optional, intent(out) :: ierror
    call report(with_values(c_insert, directory, ids, untyped(values), written=.false.), ierror)
  end subroutine

  !> Sets the ids' values, adding those that are missing. Of several values for one id, the last stays.
  subroutine typed_directory_update(directory, ids, values, ierror)
    type(herald_directory), intent(in) :: directory
    integer(int64), intent(in) :: ids(:)
    ELEMENT, contiguous, target, intent(in) :: values(..)
    integer, optional, intent(out) :: ierror
    call report(with_values(c_update, directory, ids, untyped(values), written=.false.), ierror)
  end subroutine

  !> Writes one value for each id, in the same order.
  subroutine typed_directory_find(directory, ids, values, ierror)
    type(herald_directory), intent(in) :: directory
    integer(int64), intent(in) :: ids(:)
    ELEMENT, contiguous, target, intent(inout) :: values(..)
    integer, optional, intent(out) :: ierror
    call report(with_values(c_find, directory, ids, untyped(values), written=.true.), ierror)
  end subroutine

  !> Copies each owned entry to its ghosts.
  subroutine typed_halo_update(halo, owned, ghosts, ierror)
    type(herald_halo), intent(in) :: halo
    ELEMENT, contiguous, target, intent(in) :: owned(..)
    ELEMENT, contiguous, target, intent(inout) :: ghosts(..)
    integer, optional, intent(out) :: ierror
    call report(exchange(halo, untyped(owned), untyped(ghosts)), ierror)
  end subroutine

  !> Folds each ghost into its owner: by rank, and on one rank in the order of its ghosts.
  subroutine typed_halo_accumulate(halo, ghosts, owned, op, ierror)
    type(herald_halo), intent(in) :: halo
    ELEMENT, contiguous, target, intent(in) :: ghosts(..)
    ELEMENT, contiguous, target, intent(inout) :: owned(..)
    integer(c_int), intent(in) :: op
    integer, optional, intent(out) :: ierror
    call report(exchange(halo, untyped(owned), untyped(ghosts), op), ierror)
  end subroutine

  !> The result is written later, so it must not be the compiler's packed copy. As a pointer it cannot be.
  subroutine typed_halo_start_update(halo, owned, ghosts, request, ierror)
    type(herald_halo), intent(in) :: halo
    ELEMENT, contiguous, target, intent(in) :: owned(..)
    ELEMENT, contiguous, pointer, intent(in) :: ghosts(..)
    type(herald_halo_request), intent(out) :: request
    integer, optional, intent(out) :: ierror
    call report(exchange(halo, untyped(owned), pointed_at(ghosts), request=request), ierror)
  end subroutine

  !> Likewise.
  subroutine typed_halo_start_accumulate(halo, ghosts, owned, op, request, ierror)
    type(herald_halo), intent(in) :: halo
    ELEMENT, contiguous, target, intent(in) :: ghosts(..)
    ELEMENT, contiguous, pointer, intent(in) :: owned(..)
    integer(c_int), intent(in) :: op
    type(herald_halo_request), intent(out) :: request
    integer, optional, intent(out) :: ierror
    call report(exchange(halo, pointed_at(owned), untyped(ghosts), op, request), ierror)
  end subroutine

#undef ELEMENT
#undef ELEMENT_CODE
