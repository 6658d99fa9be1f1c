herald_sources += files(
  'outbox.cpp',
)
