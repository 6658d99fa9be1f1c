halo = static_library('halo',
  'arguments.cpp', 'core.cpp', 'exchange.cpp', 'index_list.cpp', 'receive.cpp', 'send.cpp', 'setup.cpp', 'stream.cpp',
  kwargs: layer_settings)
