test('refused types get one short message', find_program('refusals'), args: meson.project_source_root(),
  env: client_env, is_parallel: false, timeout: 120)
