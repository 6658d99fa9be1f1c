! The Fortran module, from Fortran. With an argument, it makes a mistake that must end the program.
program fortran_test
  use mpi_f08
  use bad_input
  use calls
  use checks
  use kinds
  implicit none
  type(herald_notifier) :: n
  integer :: ierror

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  next = modulo(rank + 1, ranks)
  previous = modulo(rank - 1, ranks)

  call herald_create(MPI_COMM_WORLD, n, "nbz", ierror)
  call check(ierror == HERALD_BAD_INPUT .and. index(herald_error_message(), "nbz") > 0, "a wrong algorithm")

  call herald_create(MPI_COMM_WORLD, n)
  if (command_argument_count() > 0) call make_mistake()
  call test_all()

  call herald_create(MPI_COMM_WORLD%MPI_VAL, n, "nbx     ")
  call check(herald_description(n) == "nbx", "an integer communicator, and a name padded with blanks")
  call test_all()
  call MPI_Finalize()

contains

  subroutine test_all()
    call test_bad_calls(n)
    call test_bad_helpers(n)
    call test_three_calls(n)
    call test_associate_names(n)
    call test_any_bounds(n)
    call test_route(n)
    call test_halo(n)
    call test_directory(n)
    call test_kinds(n)
    call herald_destroy(n)
  end subroutine

  subroutine make_mistake()
    type(herald_inbox) :: in
    integer, pointer :: values(:)
    character(16) :: mistake
    call get_command_argument(1, mistake)
    call herald_notify_payload(n, [merge(ranks, 0, mistake == "receiver")], [0.5], in)
    call herald_values(in, values)
  end subroutine

end program
