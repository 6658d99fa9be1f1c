! The messages that a call delivered, and offsets: they count from 1 here, and from 0 in C.
module herald_inboxes
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use herald_arrays
  use herald_errors
  implicit none
  private
  public :: herald_destroy, c_inbox_of, show_senders, show_messages, values_of, take_offsets, offsets_for_c

  type, bind(C) :: c_inbox
    integer(c_size_t) :: count = 0
    type(c_ptr) :: senders = c_null_ptr, offsets = c_null_ptr, values = c_null_ptr, memory = c_null_ptr
  end type

  !> Its arrays are valid until its next use, which may have them as input.
  type, public :: herald_inbox
    !> The sender of each message.
    integer(c_int), pointer, contiguous :: senders(:) => null()
    !> Message i is items offsets(i) to offsets(i + 1) - 1 of the values. Not associated after a notify.
    integer(int64), pointer, contiguous :: offsets(:) => null()

    type(c_inbox), private :: raw
    integer(c_int), private :: element = 0
    integer(c_size_t), private :: width = 0, items = 0
    integer(int64), pointer, contiguous, private :: from_one(:) => null(), from_zero(:) => null()
    integer(c_size_t), private :: taken = 0
  end type

  interface herald_destroy
    module procedure destroy_inbox
  end interface

  !> Copies a call's offsets into memory that its inbox lends, counting from 0.
  interface take_offsets
    module procedure take_int32, take_int64
  end interface

  interface
    subroutine c_inbox_free(inbox) bind(C, name="herald_inbox_free")
      import
      type(c_inbox), intent(inout) :: inbox
    end subroutine
  end interface

contains

  !> Local. Leaves the inbox empty, and ready for use.
  subroutine destroy_inbox(inbox)
    type(herald_inbox), intent(inout) :: inbox
    call c_inbox_free(inbox%raw)
    if (associated(inbox%from_one)) deallocate (inbox%from_one)
    if (associated(inbox%from_zero)) deallocate (inbox%from_zero)
    inbox = herald_inbox()
  end subroutine

  type(c_ptr) function c_inbox_of(inbox)
    type(herald_inbox), target, intent(in) :: inbox
    c_inbox_of = c_loc(inbox%raw)
  end function

  !> After a notify that succeeded.
  subroutine show_senders(inbox)
    type(herald_inbox), intent(inout) :: inbox
    call c_f_pointer(never_null(inbox%raw%senders), inbox%senders, [inbox%raw%count])
    inbox%offsets => null()
    inbox%element = 0
  end subroutine

  !> After a call that succeeded in sending values like `sent`.
  subroutine show_messages(inbox, sent)
    type(herald_inbox), intent(inout) :: inbox
    type(array), intent(in) :: sent
    integer(c_size_t), pointer, contiguous :: offsets(:)
    integer(c_size_t) :: last
    last = inbox%raw%count + 1
    call c_f_pointer(inbox%raw%senders, inbox%senders, [inbox%raw%count])
    call c_f_pointer(inbox%raw%offsets, offsets, [last])
    call reserve(inbox%from_one, last)
    call c_f_pointer(c_loc(inbox%from_one), inbox%offsets, [last])
    call shift(last, offsets, 1_int64, inbox%offsets)
    inbox%element = sent%element
    inbox%width = sent%width
    inbox%items = offsets(last)
  end subroutine

  !> The inbox's values. Asking for another type than was sent is a mistake in the program, and ends it.
  type(array) function values_of(inbox, element)
    type(herald_inbox), intent(in) :: inbox
    integer(c_int), value :: element
    if (inbox%element /= element) error stop "herald_values: the inbox has no values of this type and kind"
    values_of = array(inbox%raw%values, inbox%items, inbox%width, 0, element)
  end function

  subroutine take_int32(inbox, offsets)
    type(herald_inbox), intent(inout) :: inbox
    integer(int32), intent(in) :: offsets(:)
    call make_room_for_offsets(inbox, size(offsets, kind=c_size_t))
    inbox%from_zero(:inbox%taken) = offsets - 1_int64
  end subroutine

  subroutine take_int64(inbox, offsets)
    type(herald_inbox), intent(inout) :: inbox
    integer(int64), intent(in) :: offsets(:)
    call make_room_for_offsets(inbox, size(offsets, kind=c_size_t))
    inbox%from_zero(:inbox%taken) = offsets - 1_int64
  end subroutine

  subroutine make_room_for_offsets(inbox, count)
    type(herald_inbox), intent(inout) :: inbox
    integer(c_size_t), value :: count
    inbox%taken = count
    call reserve(inbox%from_zero, count + 1)
    inbox%from_zero(1) = 0
  end subroutine

  !> The offsets that were taken, for C. If they do not cut `values` into `count` messages, the result is null
  !> and `cause` says why.
  type(c_ptr) function offsets_for_c(inbox, count, values, cause) result(address)
    type(herald_inbox), intent(in) :: inbox
    integer(c_size_t), value :: count
    type(array), intent(in) :: values
    character(128, c_char), intent(out) :: cause
    address = c_null_ptr
    if (inbox%taken /= count + 1 .and. inbox%taken + count > 0) then
      cause = mismatch("the size of offsets", inbox%taken, count + 1)
    else if (inbox%from_zero(1) /= 0) then
      cause = mismatch("the first offset", inbox%from_zero(1) + 1, 1_c_size_t)
    else if (inbox%from_zero(count + 1) /= values%items) then
      cause = mismatch("the last offset", inbox%from_zero(count + 1) + 1, values%items + 1)
    else
      address = c_loc(inbox%from_zero)
    end if
  end function

  pure subroutine shift(count, offsets, by, shifted)
    integer(c_size_t), intent(in) :: count
    integer(int64), intent(in) :: offsets(count), by
    integer(int64), intent(out) :: shifted(count)
    shifted = offsets + by
  end subroutine

  subroutine reserve(room, length)
    integer(int64), pointer, contiguous, intent(inout) :: room(:)
    integer(c_size_t), value :: length
    if (associated(room)) then
      if (size(room, kind=c_size_t) >= length) return
      deallocate (room)
    end if
    allocate (room(length + length/2))
  end subroutine

end module
