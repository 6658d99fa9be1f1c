herald_sources += files(
  'directory.cpp',
  'graph.cpp',
  'id_table.cpp',
  'message_queue.cpp',
  'object_streams.cpp',
  'outbox.cpp',
  'request_reply.cpp',
  'route.cpp',
  'sections.cpp',
  'transfer.cpp',
)
