peer_sources = files('all_to_all.cpp', 'census.cpp', 'nbx.cpp', 'peer.cpp')
peer_libraries = []
peer_flags = []

petsc_dep = dependency('PETSc', include_type: 'system', required: peers_option)
if petsc_dep.found()
  peer_sources += files('petsc.cpp')
  peer_libraries += petsc_dep
  peer_flags += '-DHERALD_WITH_PETSC'
endif

libsc_dep = cpp.find_library('sc', has_headers: 'sc_config.h', required: peers_option)
if libsc_dep.found()
  peer_sources += files('libsc.cpp')
  peer_libraries += libsc_dep
  peer_flags += '-DHERALD_WITH_LIBSC'
  # libsc 2.3 gave its n-ary tree another interface.
  if not cpp.has_function('sc_notify_new', dependencies: libsc_dep)
    peer_flags += '-DHERALD_WITH_LIBSC_NARY'
  endif
endif

peers_dep = declare_dependency(
  link_with: static_library('peers', peer_sources, cpp_args: peer_flags,
    dependencies: [bench_base_dep, peer_libraries]))
