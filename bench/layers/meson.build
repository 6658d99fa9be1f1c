# Debian's Zoltan has no pkg-config file, and keeps its headers with Trilinos'.
zoltan_include = '/usr/include/trilinos'
zoltan_lib = cpp.find_library('trilinos_zoltan', has_headers: zoltan_include / 'zoltan_types.h',
  header_dependencies: mpi_dep, required: peers_option)
zoltan_dep = []
if zoltan_lib.found()
  zoltan_dep = declare_dependency(
    dependencies: zoltan_lib,
    compile_args: ['-DHERALD_HAVE_ZOLTAN', '-isystem', zoltan_include])
endif

subcommand_deps += declare_dependency(
  link_with: static_library('layers', 'directory.cpp', 'forms.cpp', 'layers.cpp', 'outbox.cpp', 'request_reply.cpp',
    'route.cpp', 'search.cpp',
    'message_queue.cpp', 'objects.cpp', 'queue_peers.cpp',
    include_directories: include_directories('../../examples'),
    dependencies: [output_dep, zoltan_dep]))

subcommand_deps += declare_dependency(
  link_with: static_library('halo-layers', 'halo.cpp', 'halo_peers.cpp',
    cpp_args: petsc_dep.found() ? '-DHERALD_HAVE_PETSC' : [],
    dependencies: [output_dep, petsc_dep]))

fortran_contender = []
if with_fortran
  fortran_contender = declare_dependency(compile_args: '-DHERALD_HAVE_FORTRAN',
    link_with: static_library('fortran-contender', 'bindings.f90', fortran_args: strict_fortran,
      dependencies: herald_fortran_dep.partial_dependency(compile_args: true), link_with: fortran_lib))
endif
subcommand_deps += declare_dependency(
  link_with: static_library('more-layers', 'bindings.cpp', 'directory_changes.cpp', 'graph.cpp', 'routev.cpp',
    dependencies: [output_dep, fortran_contender, zoltan_dep],
    override_options: ['unity=on', 'unity_size=100']))
