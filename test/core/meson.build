core_tests = executable('core-tests',
  'auto.cpp', 'bad_input.cpp', 'delivery.cpp', 'growth.cpp', 'lifetime.cpp', 'names.cpp', 'nodes.cpp',
  'nonblocking.cpp', 'superset.cpp', 'traffic.cpp',
  dependencies: exchanges_dep, override_options: test_options)
allocation_tests = executable('allocation-tests', 'allocation.cpp',
  dependencies: mpi_test_dep, override_options: test_options)

foreach ranks : rank_counts
  test('core on ' + ranks, mpirun, args: [ranks, core_tests], suite: 'core', is_parallel: false, timeout: 180)
endforeach
if '16' in rank_counts
  test('lanes on 37', mpirun, args: ['37', core_tests, '--test-case=lanes*'], suite: 'core', is_parallel: false,
    timeout: 180)
endif
foreach ranks : ['2', rank_counts[-1]]
  test('allocation on ' + ranks, mpirun, args: [ranks, allocation_tests], suite: 'core', is_parallel: false,
    timeout: 120)
endforeach
