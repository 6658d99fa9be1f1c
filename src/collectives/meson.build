collectives = static_library('collectives',
  'argument_check.cpp', 'reducer.cpp', 'movement.cpp', 'plan.cpp', 'reduce.cpp', 'scan.cpp', 'variable.cpp',
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  cpp_args: cpp.get_supported_arguments('-fno-semantic-interposition', '-Wno-subobject-linkage'),
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['unity=on', 'unity_size=100'],
  pic: true)
