halo_test = executable('halo-test', 'bad_input.cpp', 'results.cpp',
  dependencies: mpi_test_dep,
  override_options: test_options + ['unity=on'])

foreach ranks : rank_counts
  test('halo-' + ranks, mpirun, args: [ranks, halo_test], is_parallel: false, timeout: 120)
endforeach
