# One example, in each of the other languages.
launch = {'is_parallel': false, 'timeout': 60, 'suite': 'bindings'}
test('example-c', mpirun, args: ['3', executable('cells-c', 'cells.c', dependencies: herald_dep)], kwargs: launch)
if with_fortran
  cells_fortran = executable('cells-fortran', 'cells.f90', fortran_args: strict_fortran,
    dependencies: herald_fortran_dep)
  test('example-fortran', mpirun, args: ['3', cells_fortran], kwargs: launch)
endif
if with_python
  test('example-python', mpirun, args: ['3', python.full_path(), '-B', '-m', 'mpi4py', files('cells.py')],
    env: python_env, depends: python_module, kwargs: launch)
endif
