# Examples, each run as a test: it checks its own result, and says so in its exit status.

examples = {
  'particles': executable('particles', 'particles.cpp', dependencies: herald_dep),
  'search': executable('breadth-first-search', 'search/main.cpp', dependencies: herald_dep),
  'components': executable('components', 'components.cpp', dependencies: herald_dep),
  'heat': executable('heat', 'heat.cpp', dependencies: herald_dep),
}
foreach name, program : examples
  foreach ranks : rank_counts
    test('example-@0@-@1@'.format(name, ranks), mpirun, args: [ranks, program], is_parallel: false, timeout: 60)
  endforeach
endforeach
adaptive = executable('adaptive', 'adaptive.cpp', dependencies: herald_dep)
test('example-adaptive', mpirun, args: [get_option('mpi') == 'mpich' ? '2' : '4', adaptive],
  is_parallel: false, timeout: 60)
test('example-search-file', mpirun, args: ['3', examples['search'], files('search/ladder.txt'), '5'],
  is_parallel: false, timeout: 60)

if with_p4est
  p4est_example = {'sources': 'p4est_balance.c', 'dependencies': [p4est_dep, mpi_dep, cpp.find_library('m')]}
  stock_p4est = executable('p4est-balance', kwargs: p4est_example)
  # The program itself never calls sc_notify, so the linker must be told to keep the library.
  herald_p4est = executable('p4est-balance-herald', kwargs: p4est_example,
    link_with: p4est_shim, link_args: ['-Wl,--no-as-needed', p4est_shim.full_path()])
  test('example-p4est', p4est_check, args: [mpirun.full_path(), algorithm_names, stock_p4est, herald_p4est, p4est_shim],
    is_parallel: false, timeout: 120)
else
  test('example-p4est', find_program('sh'), args: ['-c', 'echo p4est was not found; exit 77'])
endif

own_exchange = executable('own-exchange', 'own_exchange.cpp', dependencies: [mpi_test_dep, harness_dep],
  override_options: test_options)
test('example-own-exchange', mpirun, args: ['2', own_exchange], is_parallel: false, timeout: 60)

subdir('languages')
