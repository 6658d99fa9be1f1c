project('herald', 'cpp', 'c',
  version: '0.2.0',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++20', 'c_std=c99', 'buildtype=release', 'optimization=2', 'warning_level=3'])

cpp = meson.get_compiler('cpp')
add_project_arguments(
  cpp.get_supported_arguments('-Wconversion', '-Wno-sign-conversion', '-Wshadow', '-Wnon-virtual-dtor',
    '-Wno-missing-field-initializers'),
  language: 'cpp')

simulated = get_option('mpi') == 'smpi'
if simulated
  # SMPI runs a program as a shared object, and loads it once per rank to give each its own globals.
  assert(get_option('default_library') == 'static', '-Dmpi=smpi needs -Ddefault_library=static')
  mpi_module = dependency('simgrid', include_type: 'system')
  mpi_flags = ['-DHERALD_SIMULATED', '-fPIC', '-isystem', mpi_module.get_variable('includedir') / 'smpi']
  mpi_flags += cpp.get_supported_arguments('-fno-gnu-unique')
  mpi_link_flags = ['-shared', '-Wl,-Bsymbolic']
else
  mpi_module = dependency(get_option('mpi'), include_type: 'system')
  mpi_flags = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
  mpi_link_flags = []
endif
mpi_dep = declare_dependency(dependencies: mpi_module, compile_args: mpi_flags, link_args: mpi_link_flags)

with_programs = get_option('programs').disable_auto_if(meson.is_subproject()).allowed()
with_tests = get_option('tests').disable_auto_if(meson.is_subproject() or simulated or not with_programs).allowed()

# PETSc, libsc, p4est and Zoltan must share herald's MPI, and distributions build them with Open MPI.
peers_option = get_option('peers').disable_auto_if(get_option('mpi') != 'ompi-c')
if peers_option.enabled() and get_option('mpi') != 'ompi-c'
  peers_option = false  # Not required: whoever built one of them for another MPI has seldom built all.
endif

if (with_programs or with_tests) and not simulated
  # With several MPIs installed, plain mpirun may belong to another one.
  mpi_bin = mpi_module.get_variable('prefix') / 'bin'
  mpiexec = find_program(mpi_bin / (get_option('mpi') == 'mpich' ? 'mpirun.mpich' : 'mpirun.openmpi'),
    mpi_bin / 'mpirun', 'mpirun')
  configure_file(output: 'mpiexec.path', command: ['echo', mpiexec.full_path()], capture: true)
endif

wheel = get_option('wheel')
# Before 1.0, each minor release may change the binary interface.
abi_version = '.'.join([meson.project_version().split('.')[0], meson.project_version().split('.')[1]])

subdir('include')
subdir('src')
subdir('src/bindings')
if with_programs
  subdir('src/harness')
  subdir('src/bindings/p4est')
  subdir('src/bindings/petsc')
  subdir('bench')
endif
if not simulated and not wheel
  subdir('src/package')
endif
if with_tests
  subdir('test')
  subdir('examples')
endif
