! A ring of cells, dealt out like cards, moves to a partition in blocks. Each cell then reads its right
! neighbour, which for the last of a block is a ghost.
program ring_of_cells
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use herald
  implicit none
  integer, parameter :: cells = 8  ! On each rank.
  type(herald_notifier) :: n
  type(herald_route) :: route
  type(herald_halo) :: halo
  integer(int64) :: dealt(cells), ghost_id
  integer(int64), allocatable :: ids(:)
  real(real64), allocatable :: heights(:)
  integer :: rank, ranks, owned, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call herald_create(MPI_COMM_WORLD, n)

  dealt = [(rank + i*ranks, i=0, cells - 1)]
  call herald_route_create(n, int(dealt/cells), route)
  owned = int(herald_route_arrivals(route))
  allocate (ids(owned), heights(owned + 1))  ! The last height is the ghost.
  call herald_route_forward(route, dealt, ids)
  call herald_route_forward(route, real(dealt, real64)/2, heights(:owned))

  ghost_id = modulo(rank + 1, ranks)*cells
  call herald_halo_from_ids(n, ids, [ghost_id], halo)
  call herald_halo_update(halo, heights(:owned), heights(owned + 1:))
  print '("rank ", i0, ": the cell to the right has height ", f5.1)', rank, heights(owned + 1)
  if (nint(2*heights(owned + 1)) /= ghost_id) error stop "the ghost is wrong"

  call herald_destroy(halo)
  call herald_destroy(route)
  call herald_destroy(n)
  call MPI_Finalize()
end program
