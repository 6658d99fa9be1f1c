helpers_test = executable('helpers-test',
  'directory.cpp', 'failed_calls.cpp', 'graph.cpp', 'grouping.cpp', 'outbox.cpp', 'request_reply.cpp', 'route.cpp',
  'element_types.cpp', 'message_queue.cpp',
  files('../../src/base/grouping.cpp', '../../src/base/aligned_memory.cpp', '../../src/base/memory_cache.cpp'),  # The library does not export it.
  include_directories: private_includes,
  dependencies: [mpi_test_dep, boost_dep],
  override_options: test_options)

foreach ranks : rank_counts
  test('helpers-' + ranks, mpirun, args: [ranks, helpers_test], is_parallel: false, timeout: 120)
endforeach
if get_option('mpi') == 'ompi-c'
  test('helpers-nodes', vcluster, args: ['3,1,2', helpers_test], is_parallel: false, timeout: 120)
endif

# The benchmark verifies every contender before it times it.
test('layers-benchmark', mpirun, args: ['3', herald_program, 'layers', '--items', '0,10,1000', '--repetitions', '1'],
  is_parallel: false, timeout: 120)
