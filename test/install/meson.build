install_env = client_env
installed = [herald_program]
if with_fortran
  install_env.set('FC', fortran.cmd_array()[-1])
  installed += fortran_module
endif
if with_python
  install_env.set('PYTHON', python.full_path())
  installed += python_module
endif

install_test = find_program('run')
ways = {'installed': 'install', 'archive': 'slow', 'subproject': 'slow', 'pip-checkout': 'slow', 'pip-git': 'slow'}
foreach way, suite : ways
  test('client of herald, ' + way, install_test, args: [meson.project_build_root(), way],
    env: install_env, depends: installed, suite: suite, is_parallel: false, timeout: 900)
endforeach
