! The notifier, and its three calls.
module herald_notifiers
  use, intrinsic :: iso_c_binding
  use mpi_f08, only: MPI_Comm
  use herald_arrays
  use herald_errors
  use herald_inboxes
  implicit none
  private
  public :: herald_create, herald_destroy, herald_description, herald_notify
  public :: handle_of, notify_payload, notify_payloadv, c_refuse

  type, public :: herald_notifier
    type(c_ptr), private :: handle = c_null_ptr
  end type

  interface herald_create
    module procedure create_from_handle, create_from_type
  end interface

  interface herald_destroy
    module procedure destroy_notifier
  end interface

  interface
    integer(c_int) function c_create(comm, algorithm, notifier) bind(C, name="herald_create_f")
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: algorithm(*)
      type(c_ptr), intent(out) :: notifier
    end function

    subroutine c_destroy(notifier) bind(C, name="herald_destroy")
      import
      type(c_ptr), intent(inout) :: notifier
    end subroutine

    type(c_ptr) function c_description(notifier) bind(C, name="herald_description")
      import
      type(c_ptr), value :: notifier
    end function

    integer(c_int) function c_notify(notifier, receivers, count, inbox) bind(C, name="herald_notify")
      import
      type(c_ptr), value :: notifier, inbox
      integer(c_int), intent(in) :: receivers(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function c_payload(notifier, receivers, count, values, element_size, inbox) &
      bind(C, name="herald_notify_payload")
      import
      type(c_ptr), value :: notifier, values, inbox
      integer(c_int), intent(in) :: receivers(*)
      integer(c_size_t), value :: count, element_size
    end function

    integer(c_int) function c_payloadv(notifier, receivers, count, values, element_size, offsets, inbox) &
      bind(C, name="herald_notify_payloadv")
      import
      type(c_ptr), value :: notifier, values, offsets, inbox
      integer(c_int), intent(in) :: receivers(*)
      integer(c_size_t), value :: count, element_size
    end function

    integer(c_int) function c_refuse_call(notifier, receivers, count, cause) bind(C, name="herald_refuse")
      import
      type(c_ptr), value :: notifier, receivers
      integer(c_size_t), value :: count
      character(kind=c_char), intent(in) :: cause(*)
    end function
  end interface

contains

  !> Collective. `algorithm` is a name such as "nbx" or "nary:4,8,16"; the default is "auto".
  subroutine create_from_handle(comm, notifier, algorithm, ierror)
    integer, intent(in) :: comm
    type(herald_notifier), intent(out) :: notifier
    character(*), optional, intent(in) :: algorithm
    integer, optional, intent(out) :: ierror
    if (present(algorithm)) then
      call report(c_create(comm, c_text(algorithm), notifier%handle), ierror)
    else
      call report(c_create(comm, c_text("auto"), notifier%handle), ierror)
    end if
  end subroutine

  subroutine create_from_type(comm, notifier, algorithm, ierror)
    type(MPI_Comm), intent(in) :: comm
    type(herald_notifier), intent(out) :: notifier
    character(*), optional, intent(in) :: algorithm
    integer, optional, intent(out) :: ierror
    call create_from_handle(comm%MPI_VAL, notifier, algorithm, ierror)
  end subroutine

  !> Local, as every herald_destroy is.
  subroutine destroy_notifier(notifier)
    type(herald_notifier), intent(inout) :: notifier
    call c_destroy(notifier%handle)
  end subroutine

  !> What really runs.
  function herald_description(notifier) result(description)
    type(herald_notifier), intent(in) :: notifier
    character(:), allocatable :: description
    description = fortran_text(c_description(notifier%handle))
  end function

  type(c_ptr) function handle_of(notifier)
    type(herald_notifier), intent(in) :: notifier
    handle_of = notifier%handle
  end function

  !> Fortran makes no trusted superset, so a refusal reaches all ranks without naming any.
  integer(c_int) function c_refuse(notifier, cause)
    type(herald_notifier), intent(in) :: notifier
    character(*, c_char), intent(in) :: cause
    c_refuse = c_refuse_call(notifier%handle, c_null_ptr, 0_c_size_t, cause)
  end function

  !> Finds the ranks that named this one, each once.
  subroutine herald_notify(notifier, receivers, inbox, ierror)
    type(herald_notifier), intent(in) :: notifier
    integer(c_int), intent(in) :: receivers(:)
    type(herald_inbox), target, intent(inout) :: inbox
    integer, optional, intent(out) :: ierror
    integer(c_int) :: status
    status = c_notify(notifier%handle, receivers, size(receivers, kind=c_size_t), c_inbox_of(inbox))
    if (status == HERALD_OK) call show_senders(inbox)
    call report(status, ierror)
  end subroutine

  integer(c_int) function notify_payload(notifier, receivers, values, inbox) result(status)
    type(herald_notifier), intent(in) :: notifier
    integer(c_int), intent(in) :: receivers(:)
    type(array), intent(in) :: values
    type(herald_inbox), target, intent(inout) :: inbox
    integer(c_size_t) :: count
    count = size(receivers, kind=c_size_t)
    if (values%items /= count) then
      status = c_refuse(notifier, mismatch("the last dimension of values", values%items, count))
    else
      status = c_payload(notifier%handle, receivers, count, values%address, values%item_bytes, c_inbox_of(inbox))
    end if
    if (status == HERALD_OK) call show_messages(inbox, values)
    call release(values, written=.false.)
  end function

  !> The inbox has taken the offsets.
  integer(c_int) function notify_payloadv(notifier, receivers, values, inbox) result(status)
    type(herald_notifier), intent(in) :: notifier
    integer(c_int), intent(in) :: receivers(:)
    type(array), intent(in) :: values
    type(herald_inbox), target, intent(inout) :: inbox
    integer(c_size_t) :: count
    type(c_ptr) :: c_offsets
    character(128, c_char) :: cause
    count = size(receivers, kind=c_size_t)
    c_offsets = offsets_for_c(inbox, count, values, cause)
    if (c_associated(c_offsets)) then
      status = c_payloadv(notifier%handle, receivers, count, values%address, values%item_bytes, c_offsets, &
                          c_inbox_of(inbox))
    else
      status = c_refuse(notifier, cause)
    end if
    if (status == HERALD_OK) call show_messages(inbox, values)
    call release(values, written=.false.)
  end function

end module
