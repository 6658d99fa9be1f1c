# As one translation unit, so that the stages of an exchange inline into each other.
halo = static_library('halo',
  'arguments.cpp', 'core.cpp', 'exchange.cpp', 'index_list.cpp', 'receive.cpp', 'send.cpp', 'setup.cpp', 'stream.cpp',
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  cpp_args: library_args,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['unity=on', 'unity_size=100'],
  pic: true)
