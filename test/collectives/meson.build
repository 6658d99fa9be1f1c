collectives_test = executable('test-collectives',
  'bad_input.cpp', 'movement.cpp', 'reductions.cpp', 'single_copy.cpp', 'variable.cpp',
  dependencies: mpi_test_dep,
  override_options: test_options)

foreach ranks : rank_counts
  test('collectives on ' + ranks, mpirun, args: [ranks, collectives_test],
    suite: 'collectives', is_parallel: false, timeout: 180)
endforeach

# Nodes of two ranks make a tree of three levels; nodes of six are no power of two; the last are uneven.
if get_option('mpi') != 'mpich'
  foreach name, layout : {
      'nine nodes': ['18', '0,0,1,1,2,2,3,3,4,4,5,5,6,6,7,7,8,8'],
      'two nodes': ['12', '0,0,0,0,0,0,1,1,1,1,1,1'],
      'uneven nodes': ['7', '0,1,0,0,2']}
    test('collectives on ' + name, mpirun, args: [layout[0], collectives_test],
      env: {'HERALD_PRETEND_NODES': layout[1]}, suite: sanitized and layout[0].to_int() > 7 ? 'slow' : 'collectives',
      is_parallel: false, timeout: 180)
  endforeach
endif

test('collectives above 2^31 elements', mpirun,
  args: ['2', executable('test-huge-collectives', 'huge.cpp', dependencies: mpi_test_dep, build_by_default: false)],
  suite: 'slow', is_parallel: false, timeout: 600)

test('herald collectives', find_program('suite'), args: [mpirun.full_path(), herald_program, sabotaged_program],
  suite: 'collectives', is_parallel: false, timeout: 240)
