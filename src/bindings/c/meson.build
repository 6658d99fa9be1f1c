c_api = static_library('c-api',
  'directory.cpp', 'exchange.cpp', 'halo.cpp', 'message_queue.cpp', 'notifier.cpp', 'outbox.cpp', 'route.cpp',
  'status.cpp',
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  cpp_args: library_args,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['unity=on', 'unity_size=100'],
  pic: true)
