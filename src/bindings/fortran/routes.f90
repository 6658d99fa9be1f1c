! One destination per item, discovered once; then any number of arrays can travel there and back.
module herald_routes
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  use herald_arrays
  use herald_errors
  use herald_inboxes
  use herald_notifiers
  implicit none
  private
  public :: herald_route_create, herald_destroy, herald_route_size, herald_route_arrivals
  public :: herald_route_receivers, herald_route_senders, herald_route_arrival_offsets
  public :: move_items, move_messages

  !> The owner of an item that goes nowhere: C's INT_MIN.
  integer(c_int), parameter, public :: HERALD_DROP = ibset(0_c_int, bit_size(0_c_int) - 1)

  type, bind(C) :: c_route_info
    integer(c_size_t) :: size = 0, arrivals = 0, receiver_count = 0
    type(c_ptr) :: receivers = c_null_ptr
    integer(c_size_t) :: sender_count = 0
    type(c_ptr) :: senders = c_null_ptr, arrival_offsets = c_null_ptr
  end type

  type, public :: herald_route
    private
    type(c_ptr) :: handle = c_null_ptr
    type(c_route_info) :: info
  end type

  interface herald_destroy
    module procedure destroy_route
  end interface

  abstract interface
    integer(c_int) function c_move_items(route, items, item_size, results) bind(C)
      import
      type(c_ptr), value :: route, items, results
      integer(c_size_t), value :: item_size
    end function

    integer(c_int) function c_move_messages(route, values, element_size, offsets, inbox) bind(C)
      import
      type(c_ptr), value :: route, values, offsets, inbox
      integer(c_size_t), value :: element_size
    end function
  end interface

  procedure(c_move_items), bind(C, name="herald_route_forward") :: c_forward
  procedure(c_move_items), bind(C, name="herald_route_reverse") :: c_reverse
  procedure(c_move_messages), bind(C, name="herald_route_forwardv") :: c_forwardv
  procedure(c_move_messages), bind(C, name="herald_route_reversev") :: c_reversev

  interface
    integer(c_int) function c_route_create(notifier, owners, count, route) bind(C, name="herald_route_create")
      import
      type(c_ptr), value :: notifier
      integer(c_int), intent(in) :: owners(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(out) :: route
    end function

    subroutine c_route_destroy(route) bind(C, name="herald_route_destroy")
      import
      type(c_ptr), intent(inout) :: route
    end subroutine

    integer(c_int) function c_route_refuse(route, cause) bind(C, name="herald_route_refuse")
      import
      type(c_ptr), value :: route
      character(kind=c_char), intent(in) :: cause(*)
    end function

    type(c_route_info) function c_route_describe(route) bind(C, name="herald_route_describe")
      import
      type(c_ptr), value :: route
    end function
  end interface

contains

  !> Collective. Item i will go to rank owners(i).
  subroutine herald_route_create(notifier, owners, route, ierror)
    type(herald_notifier), intent(in) :: notifier
    integer(c_int), intent(in) :: owners(:)
    type(herald_route), intent(out) :: route
    integer, optional, intent(out) :: ierror
    call report(c_route_create(handle_of(notifier), owners, size(owners, kind=c_size_t), route%handle), ierror)
    route%info = c_route_describe(route%handle)
  end subroutine

  subroutine destroy_route(route)
    type(herald_route), intent(inout) :: route
    call c_route_destroy(route%handle)
    route%info = c_route_info()
  end subroutine

  !> The items here, dropped ones included.
  pure integer(int64) function herald_route_size(route)
    type(herald_route), intent(in) :: route
    herald_route_size = route%info%size
  end function

  !> The items that arrive here.
  pure integer(int64) function herald_route_arrivals(route)
    type(herald_route), intent(in) :: route
    herald_route_arrivals = route%info%arrivals
  end function

  !> Ascending, each once.
  function herald_route_receivers(route) result(receivers)
    type(herald_route), intent(in) :: route
    integer(c_int), allocatable :: receivers(:)
    allocate (receivers, source=ranks_at(route%info%receivers, route%info%receiver_count))
  end function

  !> Ascending, each once.
  function herald_route_senders(route) result(senders)
    type(herald_route), intent(in) :: route
    integer(c_int), allocatable :: senders(:)
    allocate (senders, source=ranks_at(route%info%senders, route%info%sender_count))
  end function

  !> The items of sender i arrive at offsets(i) to offsets(i + 1) - 1.
  function herald_route_arrival_offsets(route) result(offsets)
    type(herald_route), intent(in) :: route
    integer(int64), allocatable :: offsets(:)
    integer(c_size_t), pointer :: from_zero(:)
    call c_f_pointer(never_null(route%info%arrival_offsets), from_zero, [route%info%sender_count + 1])
    offsets = from_zero + 1
  end function

  !> The items that a rank gives to a move in this direction.
  pure integer(c_size_t) function inputs(route, forward)
    type(herald_route), intent(in) :: route
    logical, intent(in) :: forward
    inputs = merge(route%info%size, route%info%arrivals, forward)
  end function

  integer(c_int) function move_items(route, forward, items, results) result(status)
    type(herald_route), intent(in) :: route
    logical, value :: forward
    type(array), intent(in) :: items, results
    if (items%items /= inputs(route, forward)) then
      status = refuse("the last dimension of the input", items%items, inputs(route, forward))
    else if (results%items /= inputs(route, .not. forward)) then
      status = refuse("the last dimension of the result", results%items, inputs(route, .not. forward))
    else if (results%width /= items%width) then
      status = refuse("the width of the result", results%width, items%width)
    else if (forward) then
      status = c_forward(route%handle, items%address, items%item_bytes, results%address)
    else
      status = c_reverse(route%handle, items%address, items%item_bytes, results%address)
    end if
    call release(items, written=.false.)
    call release(results, written=.true.)
  contains
    integer(c_int) function refuse(what, found, needed)
      character(*), intent(in) :: what
      integer(c_size_t), intent(in) :: found, needed
      refuse = c_route_refuse(route%handle, mismatch(what, found, needed))
    end function
  end function

  !> The inbox has taken the offsets.
  integer(c_int) function move_messages(route, forward, values, inbox) result(status)
    type(herald_route), intent(in) :: route
    logical, value :: forward
    type(array), intent(in) :: values
    type(herald_inbox), target, intent(inout) :: inbox
    type(c_ptr) :: c_offsets
    character(128, c_char) :: cause
    c_offsets = offsets_for_c(inbox, inputs(route, forward), values, cause)
    if (.not. c_associated(c_offsets)) then
      status = c_route_refuse(route%handle, cause)
    else if (forward) then
      status = c_forwardv(route%handle, values%address, values%item_bytes, c_offsets, c_inbox_of(inbox))
    else
      status = c_reversev(route%handle, values%address, values%item_bytes, c_offsets, c_inbox_of(inbox))
    end if
    if (status == HERALD_OK) call show_messages(inbox, values)
    call release(values, written=.false.)
  end function

end module
