halo_test = executable('halo-test', 'bad_input.cpp', 'memory.cpp', 'results.cpp', 'system.cpp', 'timing.cpp',
  '../stress/system_probe.cpp', '../support/allocations.cpp',
  dependencies: [mpi_test_dep, dependency('dl'), dependency('threads')],
  override_options: test_options + ['unity=on', 'unity_size=5'])

halo_cases = [halo_test, '--test-suite-exclude=fatal']
alone = {'is_parallel': false, 'timeout': 120}
foreach ranks : rank_counts
  test('halo-' + ranks, mpirun, args: [ranks, halo_cases], suite: ranks == '16' ? 'slow' : [], kwargs: alone)
endforeach
test('halo-pretend-nodes', mpirun, args: ['3', halo_cases],
  env: {'HERALD_PRETEND_NODES': '0,1,0', 'TEST_WITH_THREADS': '1'}, kwargs: alone)
if get_option('mpi') == 'ompi-c'
  test('halo-nodes', vcluster, args: ['2,1', halo_cases], suite: 'cluster', kwargs: alone)
  test('halo-uneven-nodes', vcluster, args: ['3,1,2', halo_cases], suite: 'slow', kwargs: alone)
endif

test('halo-timeout', find_program('sh'),
  args: ['-c', '"$0" 2 "$1" --test-suite=fatal 2>&1 | grep "halo::update: gave up .* waiting for rank 1"',
    mpirun.full_path(), halo_test],
  env: {'HERALD_TIMEOUT': '2', 'OMPI_MCA_odls_base_sigkill_timeout': '0'}, kwargs: alone)

# ThreadSanitizer cannot be combined with another sanitizer, and needs address randomisation off.
if not sanitized
  ring_test = executable('ring-test', 'ring.cpp',
    include_directories: [public_includes, private_includes],
    dependencies: [doctest_dep, dependency('threads')],
    cpp_args: '-fsanitize=thread',
    link_args: '-fsanitize=thread',
    override_options: test_options)
  test('halo ring under ThreadSanitizer', find_program('setarch'), args: ['-R', ring_test], suite: 'threads',
    kwargs: alone)
endif
