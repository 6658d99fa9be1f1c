private_includes = include_directories('.')

herald_sources = files(
  'inbox.cpp',
)

subdir('patterns')

# What the installed libraries share.
library_settings = {
  'gnu_symbol_visibility': 'inlineshidden',
  'link_args': cpp.get_supported_link_arguments('-Wl,--version-script=' + meson.current_source_dir() / 'package/exports.map'),
  'link_depends': files('package/exports.map'),
  'version': meson.project_version(),
  'install': true,
}

herald_lib = library('herald', herald_sources,
  include_directories: [public_includes, private_includes],
  dependencies: [mpi_dep, dependency('boost', include_type: 'system').partial_dependency(compile_args: true, includes: true)],
  cpp_args: '-DHERALD_VERSION="@0@"'.format(meson.project_version()),
  kwargs: library_settings)

herald_dep = declare_dependency(link_with: herald_lib, include_directories: public_includes, dependencies: mpi_dep)
meson.override_dependency('herald', herald_dep)
