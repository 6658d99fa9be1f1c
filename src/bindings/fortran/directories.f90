! A map from 64-bit ids to values of one type and width, spread over the ranks by a hash of the id.
module herald_directories
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  use herald_arrays
  use herald_errors
  use herald_notifiers
  implicit none
  private
  public :: herald_destroy, herald_directory_erase, herald_directory_local_size
  public :: create_directory, with_values, c_insert, c_update, c_find

  type, public :: herald_directory
    private
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int) :: element = 0
    integer(c_size_t) :: width = 0
  end type

  interface herald_destroy
    module procedure destroy_directory
  end interface

  abstract interface
    integer(c_int) function c_with_values(directory, ids, count, values) bind(C)
      import
      type(c_ptr), value :: directory, values
      integer(c_int64_t), intent(in) :: ids(*)
      integer(c_size_t), value :: count
    end function
  end interface

  procedure(c_with_values), bind(C, name="herald_directory_insert") :: c_insert
  procedure(c_with_values), bind(C, name="herald_directory_update") :: c_update
  procedure(c_with_values), bind(C, name="herald_directory_find") :: c_find

  interface
    integer(c_int) function c_directory_create(notifier, missing, value_size, directory) &
      bind(C, name="herald_directory_create")
      import
      type(c_ptr), value :: notifier, missing
      integer(c_size_t), value :: value_size
      type(c_ptr), intent(out) :: directory
    end function

    subroutine c_directory_destroy(directory) bind(C, name="herald_directory_destroy")
      import
      type(c_ptr), intent(inout) :: directory
    end subroutine

    integer(c_int) function c_erase(directory, ids, count) bind(C, name="herald_directory_erase")
      import
      type(c_ptr), value :: directory
      integer(c_int64_t), intent(in) :: ids(*)
      integer(c_size_t), value :: count
    end function

    integer(c_int) function c_directory_refuse(directory, cause) bind(C, name="herald_directory_refuse")
      import
      type(c_ptr), value :: directory
      character(kind=c_char), intent(in) :: cause(*)
    end function

    integer(c_size_t) function c_local_size(directory) bind(C, name="herald_directory_local_size")
      import
      type(c_ptr), value :: directory
    end function
  end interface

contains

  !> All of `missing` is one value.
  integer(c_int) function create_directory(notifier, missing, directory) result(status)
    type(herald_notifier), intent(in) :: notifier
    type(array), intent(in) :: missing
    type(herald_directory), intent(out) :: directory
    directory%element = missing%element
    directory%width = missing%items*missing%width
    status = c_directory_create(handle_of(notifier), missing%address, missing%items*missing%item_bytes, &
                                directory%handle)
    call release(missing, written=.false.)
  end function

  subroutine destroy_directory(directory)
    type(herald_directory), intent(inout) :: directory
    call c_directory_destroy(directory%handle)
  end subroutine

  !> Collective. Removes the ids that are present.
  subroutine herald_directory_erase(directory, ids, ierror)
    type(herald_directory), intent(in) :: directory
    integer(int64), intent(in) :: ids(:)
    integer, optional, intent(out) :: ierror
    call report(c_erase(directory%handle, ids, size(ids, kind=c_size_t)), ierror)
  end subroutine

  !> The entries that this rank holds.
  integer(int64) function herald_directory_local_size(directory)
    type(herald_directory), intent(in) :: directory
    herald_directory_local_size = c_local_size(directory%handle)
  end function

  integer(c_int) function with_values(c_call, directory, ids, values, written) result(status)
    procedure(c_with_values) :: c_call
    type(herald_directory), intent(in) :: directory
    integer(int64), intent(in) :: ids(:)
    type(array), intent(in) :: values
    logical, value :: written
    integer(c_size_t) :: count
    count = size(ids, kind=c_size_t)
    if (values%element /= directory%element) then
      status = c_directory_refuse(directory%handle, c_text("values has another type or kind than the directory"))
    else if (values%width /= directory%width) then
      status = c_directory_refuse(directory%handle, mismatch("the width of values", values%width, directory%width))
    else if (values%items /= count) then
      status = c_directory_refuse(directory%handle, mismatch("the last dimension of values", values%items, count))
    else
      status = c_call(directory%handle, ids, count, values%address)
    end if
    call release(values, written)
  end function

end module
