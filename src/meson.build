private_includes = include_directories('.')

herald_sources = files(
  'inbox.cpp',
)

subdir('patterns')

herald_lib = library('herald', herald_sources,
  include_directories: [public_includes, private_includes],
  dependencies: [mpi_dep, dependency('boost', include_type: 'system').partial_dependency(compile_args: true, includes: true)],
  cpp_args: '-DHERALD_VERSION="@0@"'.format(meson.project_version()),
  gnu_symbol_visibility: 'inlineshidden',
  version: meson.project_version(),
  install: true)

herald_dep = declare_dependency(link_with: herald_lib, include_directories: public_includes, dependencies: mpi_dep)
meson.override_dependency('herald', herald_dep)
