# Small whole numbers are exact in every kind.
fortran_test = executable('fortran-test', 'bad_input.f90', 'calls.f90', 'checks.f90', 'kinds.F90', 'main.f90',
  fortran_args: [strict_fortran, '-Wno-compare-reals', '-Wno-conversion', '-fcheck=bounds,pointer'],
  dependencies: herald_fortran_dep, override_options: test_options)
foreach ranks : ['1', '3']
  test('fortran-' + ranks, mpirun, args: [ranks, fortran_test], suite: 'bindings', is_parallel: false, timeout: 60)
endforeach
test('fortran-stops', find_program('stops'), args: fortran_test, suite: 'bindings', is_parallel: false, timeout: 60)
