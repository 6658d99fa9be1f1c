stress = executable('stress',
  'cluster.cpp', 'fatal.cpp', 'mpi_limits.cpp', 'mpi_probe.cpp', 'neighbourly.cpp', 'shared_memory.cpp', 'system_probe.cpp',
  'volume.cpp',
  dependencies: [exchanges_dep, dependency('dl')], override_options: test_options)
stress_threads = executable('stress-threads', 'threads.cpp',
  dependencies: [exchanges_dep, dependency('threads')], override_options: test_options)

stress_anywhere = '--test-suite-exclude=slow,cluster,fatal,one core,one node'
quick = {'suite': 'stress', 'is_parallel': false, 'timeout': 60}
slow = {'suite': 'slow', 'is_parallel': false, 'timeout': 900}

foreach ranks : get_option('mpi') == 'mpich' ? ['2'] : ['2', '7']
  test('stress on @0@ ranks'.format(ranks), mpirun, args: [ranks, stress, stress_anywhere], kwargs: quick)
endforeach
test('shared memory', mpirun, args: ['3', stress, '--test-suite=one node'], kwargs: quick)
test('two ranks on one core', mpirun, args: ['2', stress, '--test-suite=one core'],
  env: {'OMPI_MCA_mpi_yield_when_idle': '0'}, kwargs: quick)
test('threads on separate communicators', mpirun, args: ['2', stress_threads], kwargs: quick)
test('failures in mid-call', find_program('aborts'), args: [mpirun.full_path(), stress], kwargs: quick)
if get_option('mpi') != 'mpich'
  test('small and full /dev/shm', find_program('small-dev-shm'), args: stress, kwargs: quick)
endif

test('all-to-one on 64 ranks', mpirun, args: ['64', stress, '--test-case=all ranks send to one'], kwargs: slow)
test('a message above 4 GiB', mpirun, args: ['2', stress, '--test-case=*above 4 GiB*'], kwargs: slow)
test('2^24 calls', mpirun, args: ['2', stress, '--test-case=2^24*'], kwargs: slow)
test('10,000 communicators', mpirun, args: ['2', stress, '--test-case=*communicators are made*'], kwargs: slow)
