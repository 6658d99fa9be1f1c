stress = executable('stress',
  'cluster.cpp', 'fatal.cpp', 'kept_memory.cpp', 'mpi_limits.cpp', 'mpi_probe.cpp', 'neighbourly.cpp', 'shared_memory.cpp', 'system_probe.cpp',
  'volume.cpp',
  dependencies: [exchanges_dep, dependency('dl')], override_options: test_options)
stress_threads = executable('stress-threads', 'threads.cpp',
  dependencies: [exchanges_dep, dependency('threads')], override_options: test_options)

stress_anywhere = '--test-suite-exclude=slow,cluster,fatal,one core,own cores,one node'
quick = {'suite': 'stress', 'is_parallel': false, 'timeout': 60}
slow = {'suite': 'slow', 'is_parallel': false, 'timeout': 900}

foreach ranks : get_option('mpi') == 'mpich' ? ['2'] : ['2', '7']
  test('stress on @0@ ranks'.format(ranks), mpirun, args: [ranks, stress, stress_anywhere],
    kwargs: sanitized and ranks == '7' ? slow : quick)
endforeach
test('shared memory', mpirun, args: ['3', stress, '--test-suite=one node'], kwargs: quick)
test('two ranks on one core', mpirun, args: ['2', stress, '--test-suite=one core'],
  env: {'OMPI_MCA_mpi_yield_when_idle': '0'}, kwargs: quick)
test('two ranks on their own cores', mpirun, args: ['2', '--bind-to', 'core', stress, '--test-suite=own cores'], kwargs: quick)
test('ranks in user namespaces', find_program('if-it-starts'),
  args: [mpirun.full_path(), '2', 'unshare', '-U', '-r', '--', stress, '--test-case=ranks in containers*'],
  env: {'OMPI_MCA_btl_vader_single_copy_mechanism': 'none', 'OMPI_MCA_smsc': '^cma', 'UCX_TLS': 'self,sysv,tcp'}, kwargs: quick)
if get_option('mpi') == 'ompi-c' and not sanitized
  test('progress under UCX', find_program('if-it-starts'),
    args: [mpirun.full_path(), '2', 'env', '--', stress, '--test-case=*drives the user*'],
    env: {'OMPI_MCA_pml': 'ucx', 'OMPI_MCA_pml_ucx_tls': 'any', 'OMPI_MCA_pml_ucx_devices': 'any', 'UCX_TLS': 'posix,self',
      'OMPI_MCA_opal_common_ucx_progress_iterations': '2000000000'}, kwargs: quick)
endif
late_calls = executable('late-calls', 'late_calls.cpp', dependencies: herald_dep, override_options: test_options)
foreach when : ['finalize', 'session']
  test('calls around ' + when, mpirun, args: ['2', late_calls, when], kwargs: quick)
endforeach
test('threads on separate communicators', mpirun, args: ['2', stress_threads], kwargs: quick)
test('failures in mid-call', find_program('aborts'), args: [mpirun.full_path(), stress], kwargs: quick)
if get_option('mpi') != 'mpich'
  test('small and full /dev/shm', find_program('small-dev-shm'), args: stress, kwargs: quick)
endif

test('all-to-one on 64 ranks', mpirun, args: ['64', stress, '--test-case=all ranks send to one'], kwargs: slow)
test('a message above 4 GiB', mpirun, args: ['2', stress, '--test-case=*above 4 GiB*'], kwargs: slow)
test('2^24 calls', mpirun, args: ['2', stress, '--test-case=2^24*'], kwargs: slow)
test('10,000 communicators', mpirun, args: ['2', stress, '--test-case=*communicators are made*'], kwargs: slow)
