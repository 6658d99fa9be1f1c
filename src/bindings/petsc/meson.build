petsc_dep = dependency('PETSc', version: '>=3.18', include_type: 'system', required: peers_option)

if petsc_dep.found()
  petsc_drop_in = shared_library('herald-petsc', 'drop_in.cpp',
    dependencies: [herald_dep, petsc_dep],
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    link_depends: 'exports.map',
    version: meson.project_version(),
    install_rpath: '$ORIGIN',
    install: true)
endif
