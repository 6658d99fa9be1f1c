doctest_dep = dependency('doctest', include_type: 'system')
mpirun = find_program('support/mpirun')
vcluster = find_program('support/vcluster')

add_test_setup('default', is_default: true, exclude_suites: 'slow', env: {
  'MPIEXEC': mpiexec.full_path(),
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'support/mpi-leaks.supp',
  'ASAN_OPTIONS': 'intercept_tls_get_addr=0', # Its guess at the thread-local blocks of MPI's plug-ins can crash the leak check.
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})

# Runs doctest on every rank of MPI_COMM_WORLD; a failure on any rank fails the run.
mpi_test_dep = declare_dependency(
  link_whole: static_library('mpi-test-main', 'support/main.cpp', dependencies: [doctest_dep, mpi_dep],
    override_options: ['optimization=0']),
  include_directories: include_directories('.'),
  dependencies: [doctest_dep, herald_dep])

# Optimised, unlike the tests, as it writes and checks gigabytes.
exchanges_dep = declare_dependency(
  link_with: static_library('exchanges', 'support/exchanges.cpp', dependencies: herald_dep),
  dependencies: mpi_test_dep)

# Tests are not timed, and compile several times faster this way.
test_options = ['optimization=0']

# MPICH never yields, so its own collectives take milliseconds once ranks outnumber cores.
rank_counts = get_option('mpi') == 'mpich' ? ['1', '2', '3'] : ['1', '2', '3', '7', '16']

# Each sanitized rank takes most of a second to start and to look for leaks.
sanitized = get_option('b_sanitize') != 'none'
if sanitized
  rank_counts = ['2', '7']
endif

subdir('core')
subdir('threads')
subdir('files')
subdir('fuzz')
subdir('report')
subdir('sections')
subdir('stress')
subdir('harness')
subdir('collectives')
subdir('helpers')
subdir('halo')
subdir('api')
subdir('bindings')
subdir('cluster')

# For the tests that build a user's code, with this build's compilers and MPI.
client_env = environment({
  'CC': meson.get_compiler('c').cmd_array()[-1],
  'CXX': cpp.cmd_array()[-1],
  'HERALD_MPI': mpi_module.name(),
})
client_env.prepend('PKG_CONFIG_PATH', mpi_module.get_variable('pcfiledir'))
if not sanitized
  subdir('docs')
  subdir('install')
  subdir('types')
endif
