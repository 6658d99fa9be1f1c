foreach ranks : ['1', '3']
  test('python-' + ranks, mpirun, args: [ranks, python.full_path(), '-B', '-m', 'mpi4py', files('main.py')],
    env: python_env, depends: python_module, suite: 'bindings', is_parallel: false, timeout: 120)
endforeach
