c_api = static_library('c-api',
  'directory.cpp', 'exchange.cpp', 'halo.cpp', 'message_queue.cpp', 'notifier.cpp', 'outbox.cpp', 'route.cpp',
  'status.cpp',
  kwargs: layer_settings)
