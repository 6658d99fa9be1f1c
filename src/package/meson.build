# How other builds find an installed herald.
pkgconfig = import('pkgconfig')

# A C program that links the static library needs the C++ runtime too.
cxx_runtime = ['-lstdc++', '-lm']
pkgconfig.generate(herald_lib,
  description: 'Sparse communication over MPI',
  requires: mpi_module.name(),
  extra_cflags: mpi_flags,
  libraries: get_option('default_library') == 'static' ? cxx_runtime : [],
  libraries_private: cxx_runtime)

if with_programs
  pkgconfig.generate(harness_lib,
    description: 'Patterns, oracle and timing for sparse exchanges over MPI',
    requires: herald_lib)
endif

if with_fortran
  pkgconfig.generate(name: 'herald-fortran',
    description: 'Sparse communication over MPI, for Fortran',
    libraries: [fortran_lib, mpi_fortran_libs],
    requires: herald_lib,
    extra_cflags: ['-I${prefix}' / fortran_module_dir, mpi_fortran_cflags])
endif

# Not under libdir: on a Debian without dpkg-dev that is lib64, where its CMake never looks.
foreach name : ['herald-config.cmake', 'herald-config-version.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@',
    configuration: {'version': meson.project_version(), 'mpi': mpi_module.name(), 'libdir': get_option('libdir')},
    install_dir: 'lib/cmake/herald')
endforeach
