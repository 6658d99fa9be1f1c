fmt_dep = dependency('fmt', include_type: 'system')

harness_lib = library('herald-harness',
  'machine.cpp',
  'results.cpp',
  'tables.cpp',
  'timing.cpp',
  include_directories: private_includes,
  dependencies: [herald_dep, fmt_dep, dependency('threads')],
  cpp_args: '-DHERALD_VERSION="@0@"'.format(meson.project_version()),
  install_rpath: '$ORIGIN',
  kwargs: library_settings)

harness_dep = declare_dependency(link_with: harness_lib, dependencies: herald_dep)
meson.override_dependency('herald-harness', harness_dep)
