herald_sources += files(
  'outbox.cpp',
  'sections.cpp',
)
