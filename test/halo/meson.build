halo_test = executable('halo-test', 'bad_input.cpp', 'memory.cpp', 'results.cpp', 'timing.cpp',
  objects: static_library('allocations', '../support/allocations.cpp', include_directories: '..').extract_all_objects(recursive: false),
  dependencies: mpi_test_dep,
  override_options: test_options + ['unity=on'])

alone = {'is_parallel': false, 'timeout': 120}
foreach ranks : rank_counts
  test('halo-' + ranks, mpirun, args: [ranks, halo_test], suite: ranks == '16' ? 'slow' : [], kwargs: alone)
endforeach
test('halo-pretend-nodes', mpirun, args: ['3', halo_test], env: {'HERALD_PRETEND_NODES': '0,1,0'}, kwargs: alone)
if get_option('mpi') == 'ompi-c'
  test('halo-nodes', vcluster, args: ['2,1', halo_test], suite: 'cluster', kwargs: alone)
  test('halo-uneven-nodes', vcluster, args: ['3,1,2', halo_test], suite: 'slow', kwargs: alone)
endif

# ThreadSanitizer cannot be combined with another sanitizer, and needs address randomisation off.
if not sanitized
  ring_test = executable('ring-test', 'ring.cpp',
    include_directories: [public_includes, private_includes],
    dependencies: [doctest_dep, dependency('threads')],
    cpp_args: '-fsanitize=thread',
    link_args: '-fsanitize=thread',
    override_options: test_options)
  test('halo ring under ThreadSanitizer', find_program('setarch'), args: ['-R', ring_test], suite: 'threads', kwargs: alone)
endif
