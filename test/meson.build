doctest_dep = dependency('doctest', include_type: 'system')
mpirun = find_program('support/mpirun')

# Runs doctest on every rank of MPI_COMM_WORLD; a failure on any rank fails the run.
mpi_test_dep = declare_dependency(
  link_whole: static_library('mpi-test-main', 'support/main.cpp', dependencies: [doctest_dep, mpi_dep],
    override_options: ['optimization=0']),
  include_directories: include_directories('.'),
  dependencies: [doctest_dep, herald_dep])

# Tests are not timed, and compile several times faster this way.
test_options = ['optimization=0']
rank_counts = ['1', '2', '3', '7', '16']
