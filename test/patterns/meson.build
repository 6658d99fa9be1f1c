patterns_test = executable('patterns-test',
  'directory.cpp', 'graph.cpp', 'grouping.cpp', 'outbox.cpp', 'request_reply.cpp', 'route.cpp',
  files('../../src/patterns/grouping.cpp'),  # The library does not export it.
  include_directories: private_includes,
  dependencies: mpi_test_dep,
  override_options: test_options)
c_api_test = executable('c-api-test', 'c_api.c', dependencies: herald_dep, override_options: test_options)

foreach ranks : rank_counts
  test('patterns-' + ranks, mpirun, args: [ranks, patterns_test], is_parallel: false, timeout: 120)
  test('c-api-' + ranks, mpirun, args: [ranks, c_api_test], is_parallel: false, timeout: 60)
endforeach
if get_option('mpi') == 'ompi-c'
  test('patterns-nodes', vcluster, args: ['3,1,2', patterns_test], is_parallel: false, timeout: 120)
endif

# The benchmark verifies every contender before it times it.
test('layers-benchmark', mpirun, args: ['3', herald_program, 'layers', '--items', '0,10,1000', '--repetitions', '1'],
  is_parallel: false, timeout: 120)

# For the p4est example.
p4est_check = find_program('check-p4est')
algorithm_names = executable('algorithm-names', 'algorithm_names.c', dependencies: herald_dep)
