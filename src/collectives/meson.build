collectives = static_library('collectives',
  'argument_check.cpp', 'reducer.cpp', 'movement.cpp', 'plan.cpp', 'reduce.cpp', 'scan.cpp', 'variable.cpp',
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  cpp_args: library_args,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['unity=on', 'unity_size=100'],
  pic: true)
