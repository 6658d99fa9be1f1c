if not add_languages('fortran', native: false, required: fortran_option)
  subdir_done()
endif
fortran = meson.get_compiler('fortran')

# MPI's pkg-config files do not say where mpi_f08.mod is, so ask the compiler wrapper of the same MPI.
mpi_fortran_cflags = []
mpi_fortran_libs = []
wrappers = mpi_module.get_variable('prefix') / 'bin'
mpifort = find_program(wrappers / (get_option('mpi') == 'mpich' ? 'mpifort.mpich' : 'mpifort.openmpi'),
  wrappers / 'mpifort', 'mpifort', required: fortran_option)
if not mpifort.found()
  subdir_done()
endif
foreach flag : run_command(mpifort, '-show', check: false).stdout().split()
  if flag.startswith('-I')
    mpi_fortran_cflags += flag
  elif flag.startswith('-L') or flag.startswith('-l')
    mpi_fortran_libs += flag
  endif
endforeach
has_mpi_f08 = fortran.links('use mpi_f08\ncall MPI_Init()\nend', args: mpi_fortran_cflags + mpi_fortran_libs,
  name: 'mpi_f08')
if not fortran_option.require(has_mpi_f08, error_message: 'the Fortran compiler cannot use mpi_f08').allowed()
  subdir_done()
endif

strict_fortran = fortran.get_supported_arguments('-std=f2018', '-Wconversion', '-Wimplicit-interface',
  '-Wimplicit-procedure', '-Wcharacter-truncation')

fortran_sources = files('arrays.f90', 'directories.f90', 'errors.f90', 'halos.f90', 'herald.F90', 'inboxes.f90',
  'notifiers.f90', 'routes.f90')

# Meson follows neither #include nor a module of another target, so a flag that changes has them rebuilt.
checksums = run_command('cksum', fortran_sources, files('typed_calls.inc'), check: true).stdout()
rebuild_flag = '-DHERALD_MODULE='
foreach line : checksums.strip().split('\n')
  rebuild_flag += line.split()[0]
endforeach

# A call passes through several modules, which would add a seventh to the shortest.
inlining = []
if get_option('default_library') == 'shared' and fortran.get_id() == 'gcc'
  inlining = ['-flto', '-flto-partition=one', '-finline-limit=1000']
endif

# -frecursive keeps local variables on the stack, as threads need.
fortran_lib = library('herald-fortran', fortran_sources, 'strides.c',
  c_args: ['-idirafter', run_command(fortran.cmd_array(), '-print-file-name=include', check: true).stdout().strip()],
  fortran_args: [mpi_fortran_cflags, strict_fortran, rebuild_flag,
    fortran.get_supported_arguments('-frecursive', '-fno-semantic-interposition', '-fno-plt'), inlining],
  link_args: inlining,
  link_with: herald_lib,
  link_language: 'fortran',
  version: meson.project_version(),
  soversion: abi_version,
  install_rpath: '$ORIGIN',
  install: true)

# A module file suits one compiler and machine, so it goes with the libraries.
fortran_module_dir = get_option('libdir') / 'fortran/herald'
fortran_module = custom_target(output: 'herald.mod', input: fortran_lib,
  command: ['cp', '@INPUT@.p/herald.mod', '@OUTPUT@'], install: true, install_dir: fortran_module_dir)

herald_fortran_dep = declare_dependency(link_with: [fortran_lib, herald_lib],
  compile_args: [mpi_fortran_cflags, rebuild_flag], link_args: mpi_fortran_libs)
meson.override_dependency('herald-fortran', herald_fortran_dep)
with_fortran = true
