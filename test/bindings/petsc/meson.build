if petsc_dep.found()
  petsc_test = executable('petsc-test', 'petsc.cpp', dependencies: [mpi_test_dep, petsc_workloads_dep],
    export_dynamic: true, override_options: test_options)
  petsc_check = find_program('check')
  test('petsc-3', petsc_check, args: [petsc_test, petsc_drop_in, mpirun.full_path(), '3'],
    is_parallel: false, timeout: 120)
  test('petsc-nodes', petsc_check, args: [petsc_test, petsc_drop_in, vcluster.full_path(), '3,1,2'],
    suite: 'slow', is_parallel: false, timeout: 120)
  test('petsc-benchmark', mpirun, args: ['2', petsc_bench, '-repetitions', '1'], is_parallel: false, timeout: 60)
  test('petsc-current-release', find_program('current-release'), suite: 'slow', is_parallel: false, timeout: 900)
else
  test('petsc', find_program('sh'), args: ['-c', 'echo PETSc was not found; exit 77'])
endif
