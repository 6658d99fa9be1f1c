# Seeded random programs over the whole API. Their arguments are the first seed, the programs, and the steps of each.
api_steps = static_library('api-steps', 'collectives.cpp', 'exchanges.cpp', 'helpers.cpp', 'program.cpp', 'step.cpp',
  include_directories: include_directories('..'), dependencies: herald_dep, override_options: test_options)
api_settings = {'link_with': api_steps, 'dependencies': herald_dep, 'override_options': test_options}
quick = {'suite': 'api', 'is_parallel': false, 'timeout': 120}
slow = {'suite': 'slow', 'is_parallel': false, 'timeout': 900}

random_programs = executable('random-programs', 'random_programs.cpp', kwargs: api_settings)
most_ranks = get_option('mpi') == 'mpich' ? '3' : '6'
test('random-programs-2', mpirun, args: ['2', random_programs, '1', '3', '300'], kwargs: quick)
test('random-programs-' + most_ranks, mpirun, args: [most_ranks, random_programs, '10', '2', '300'], kwargs: quick)
test('random-programs-pretend-nodes', mpirun, args: [most_ranks, random_programs, '20', '2', '300'],
  env: {'HERALD_PRETEND_NODES': 'a,b,a,c,b,a'}, kwargs: quick)
test('random-programs-long', mpirun, args: [most_ranks, random_programs, '100', '100', '300'], kwargs: slow)
if get_option('mpi') == 'ompi-c'
  test('random-programs-nodes', vcluster, args: ['4,1,3', random_programs, '200', '20', '300'], kwargs: slow)
endif

# A sanitizer has its own operator new, and cannot run under Valgrind.
if not sanitized
  failing_allocations = executable('failing-allocations', 'failing_allocations.cpp', export_dynamic: true,
    kwargs: api_settings)
  test('failing-allocations', mpirun, args: ['2', failing_allocations, '1', '1', '120'], kwargs: quick)
  test('failing-allocations-long', mpirun, args: ['3', failing_allocations, '2', '5', '300'],
    env: {'HERALD_PRETEND_NODES': 'a,a,b'}, kwargs: slow)

  under_valgrind = find_program('under-valgrind')
  defined_memory = executable('defined-memory', 'defined_memory.cpp', kwargs: api_settings)
  foreach ranks : ['2', '3']
    test('valgrind-' + ranks, under_valgrind, args: [mpirun.full_path(), ranks, defined_memory], kwargs: slow)
  endforeach
  test('valgrind-random-programs', under_valgrind, args: [mpirun.full_path(), '3', random_programs, '1', '2', '300'],
    kwargs: slow)
endif
