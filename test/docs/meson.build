test('code in the manual compiles', find_program('compile-blocks'), args: meson.project_source_root(),
  env: client_env, suite: 'docs', is_parallel: false, timeout: 120)
test('the tutorial quotes its program', find_program('check-excerpts'),
  args: files('../../docs/tutorial.md', '../../examples/adaptive.cpp'), suite: 'docs')
