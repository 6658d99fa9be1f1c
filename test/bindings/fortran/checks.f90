! What the tests of the Fortran module share.
module checks
  use, intrinsic :: iso_fortran_env
  use herald
  implicit none

  integer :: rank, ranks, next, previous

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    write (error_unit, *) "rank", rank, "failed: ", what, " (last error: ", herald_error_message(), ")"
    error stop
  end subroutine

  !> In tests of bad input, the last rank alone is at fault.
  integer function spoilt(good, bad)
    integer, intent(in) :: good, bad
    spoilt = merge(bad, good, rank == ranks - 1)
  end function

  subroutine check_blame(ierror, cause)
    integer, intent(in) :: ierror
    character(*), intent(in) :: cause
    character(32) :: culprit
    write (culprit, '("rank ", i0)') ranks - 1
    call check(ierror == HERALD_BAD_INPUT, "an error for "//cause)
    call check(index(herald_error_message(), trim(culprit)) > 0, "the culprit of "//cause)
    call check(index(herald_error_message(), cause) > 0, "the message for "//cause)
  end subroutine

end module
