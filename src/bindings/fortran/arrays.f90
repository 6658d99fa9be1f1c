! An array without its type. Its last dimension counts items, and the others make up one item.
module herald_arrays
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: array_of, release, ranks_at, never_null

  !> The values of C's herald_type.
  enum, bind(C)
    enumerator :: of_int8 = 1, of_int16, of_int32, of_int64
    enumerator :: of_real32 = 9, of_real64, of_complex32, of_complex64
  end enum
  public :: of_int8, of_int16, of_int32, of_int64, of_real32, of_real64, of_complex32, of_complex64

  type, public :: array
    type(c_ptr) :: address
    integer(c_size_t) :: items
    integer(c_size_t) :: width  !< Elements in one item.
    integer(c_size_t) :: item_bytes
    integer(c_int) :: element
    !> gfortran 12 passes an `associate` name with strides to a `contiguous` argument without packing it.
    logical :: is_copy = .false.
  end type

  interface
    type(c_ptr) function c_copy(values, bytes) bind(C, name="herald_copy_strided")
      import
      type(*), target, intent(in) :: values(..)
      integer(c_size_t), value :: bytes
    end function

    subroutine c_free_copy(elements, write_back) bind(C, name="herald_free_strided_copy")
      import
      type(c_ptr), value :: elements
      logical(c_bool), value :: write_back
    end subroutine
  end interface

  integer(c_int64_t), target :: nothing(2) = 0

contains

  !> `values` must stay where they are until `release`.
  type(array) function array_of(values, element, element_bits)
    type(*), target, intent(in) :: values(..)
    integer(c_int), value :: element
    integer, value :: element_bits
    integer :: axis
    array_of%items = 1
    array_of%width = 1
    do axis = 1, rank(values)
      array_of%width = array_of%width*array_of%items
      array_of%items = size(values, axis, c_size_t)
    end do
    array_of%item_bytes = array_of%width*(element_bits/8)
    array_of%element = element
    array_of%address = c_null_ptr
    if (array_of%items <= 0 .or. array_of%width <= 0) return
    array_of%address = c_loc(values)
    if (is_contiguous(values)) return
    array_of%address = copy_of(values, array_of%items*array_of%item_bytes)
    array_of%is_copy = .true.
  end function

  type(c_ptr) function copy_of(values, bytes)
    type(*), target, intent(in) :: values(..)
    integer(c_size_t), value :: bytes
    copy_of = c_copy(values, bytes)
    if (.not. c_associated(copy_of)) error stop "herald: out of memory"
  end function

  !> At the end of the call that `values` were for.
  subroutine release(values, written)
    type(array), intent(in) :: values
    logical, value :: written
    if (values%is_copy) call c_free_copy(values%address, logical(written, c_bool))
  end subroutine

  !> An empty array in C may be null. In Fortran it must still be associated.
  type(c_ptr) function never_null(address)
    type(c_ptr), value :: address
    never_null = address
    if (.not. c_associated(address)) never_null = c_loc(nothing)
  end function

  function ranks_at(address, count) result(ranks)
    type(c_ptr), value :: address
    integer(c_size_t), value :: count
    integer(c_int), pointer, contiguous :: ranks(:)
    call c_f_pointer(never_null(address), ranks, [count])
  end function

end module
