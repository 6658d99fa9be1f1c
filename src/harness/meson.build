fmt_dep = dependency('fmt', include_type: 'system')

harness_lib = library('herald-harness',
  'advice.cpp',
  'candidates.cpp',
  'contenders.cpp',
  'herald_contender.cpp',
  'interleave.cpp',
  'machine.cpp',
  'oracle.cpp',
  'patterns.cpp',
  'ratios.cpp',
  'recorded_calls.cpp',
  'recorded_rounds.cpp',
  'recording.cpp',
  'referee.cpp',
  'references.cpp',
  'results.cpp',
  'run.cpp',
  'saved_case.cpp',
  'shrink.cpp',
  'summary_table.cpp',
  'tables.cpp',
  'time_calls.cpp',
  'timing.cpp',
  'watchdog.cpp',
  'workload.cpp',
  include_directories: private_includes,
  dependencies: [herald_dep, fmt_dep, dependency('threads')],
  install_rpath: '$ORIGIN',
  kwargs: library_settings)

harness_dep = declare_dependency(link_with: harness_lib, dependencies: herald_dep)
meson.override_dependency('herald-harness', harness_dep)
