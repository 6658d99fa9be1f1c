! How a call reports its outcome, and the text that passes between Fortran and C.
module herald_errors
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: herald_error_message, report, c_text, fortran_text, mismatch

  integer, parameter, public :: HERALD_OK = 0, HERALD_BAD_INPUT = 1, HERALD_NO_MEMORY = 2, HERALD_FAILED = 3

  interface
    type(c_ptr) function c_error_message() bind(C, name="herald_error_message")
      import
    end function

    integer(c_size_t) function c_length(text) bind(C, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  !> Why this thread's latest failed call failed.
  function herald_error_message() result(message)
    character(:), allocatable :: message
    message = fortran_text(c_error_message())
  end function

  !> A failure that the caller does not ask about ends the program.
  subroutine report(status, ierror)
    integer(c_int), value :: status
    integer, optional, intent(out) :: ierror
    if (present(ierror)) then
      ierror = status
    else if (status /= HERALD_OK) then
      call stop_with(herald_error_message())
    end if
  end subroutine

  subroutine stop_with(message)
    character(*), intent(in) :: message
    error stop message
  end subroutine

  pure function c_text(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: c_text
    c_text = trim(text)//c_null_char
  end function

  function fortran_text(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    if (len(text) > 0) text = transfer(letters, text)
  end function

  !> The cause of a refusal, for C: "WHAT is FOUND, not NEEDED".
  function mismatch(what, found, needed) result(cause)
    character(*), intent(in) :: what
    integer(c_size_t), intent(in) :: found, needed
    character(len(what) + 64, c_char) :: cause
    write (cause, '(a, " is ", i0, ", not ", i0, a)') what, found, needed, c_null_char
  end function

end module
