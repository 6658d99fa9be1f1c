! Every generic call, with every type and kind.
module kinds
  use checks
  implicit none

contains

  subroutine test_kinds(n)
    type(herald_notifier), intent(in) :: n
    call test_int8(n)
    call test_int16(n)
    call test_int32(n)
    call test_int64(n)
    call test_real32(n)
    call test_real64(n)
    call test_complex32(n)
    call test_complex64(n)
  end subroutine

  subroutine test_int8(n)
#define ELEMENT integer(int8)
#include "each_kind.inc"
  end subroutine

  subroutine test_int16(n)
#define ELEMENT integer(int16)
#include "each_kind.inc"
  end subroutine

  subroutine test_int32(n)
#define ELEMENT integer(int32)
#include "each_kind.inc"
  end subroutine

  subroutine test_int64(n)
#define ELEMENT integer(int64)
#include "each_kind.inc"
  end subroutine

  subroutine test_real32(n)
#define ELEMENT real(real32)
#include "each_kind.inc"
  end subroutine

  subroutine test_real64(n)
#define ELEMENT real(real64)
#include "each_kind.inc"
  end subroutine

  subroutine test_complex32(n)
#define ELEMENT complex(real32)
#include "each_kind.inc"
  end subroutine

  subroutine test_complex64(n)
#define ELEMENT complex(real64)
#include "each_kind.inc"
  end subroutine

end module
