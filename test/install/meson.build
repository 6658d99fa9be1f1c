install_test = find_program('run')
foreach way, suite : {'installed': 'install', 'archive': 'slow', 'subproject': 'slow'}
  test('client of herald, ' + way, install_test, args: [meson.project_build_root(), way],
    env: client_env, depends: herald_program, suite: suite, is_parallel: false, timeout: 900)
endforeach
