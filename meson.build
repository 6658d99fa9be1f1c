project('herald', 'cpp', 'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['cpp_std=c++20', 'c_std=c99', 'buildtype=release', 'optimization=2', 'warning_level=3'])

cpp = meson.get_compiler('cpp')
add_project_arguments(
  cpp.get_supported_arguments('-Wconversion', '-Wno-sign-conversion', '-Wshadow', '-Wnon-virtual-dtor',
    '-Wno-missing-field-initializers'),
  language: 'cpp')

mpi_flags = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
mpi_dep = declare_dependency(
  dependencies: dependency(get_option('mpi'), include_type: 'system'),
  compile_args: mpi_flags)

with_programs = get_option('programs').disable_auto_if(meson.is_subproject()).allowed()
with_tests = get_option('tests').disable_auto_if(meson.is_subproject() or not with_programs).allowed()

subdir('include')
subdir('src')
if with_programs
  subdir('src/harness')
  subdir('bench')
endif
if with_tests
  subdir('test')
  subdir('examples')
endif
