harness_test = executable('test-harness', 'broken.cpp', 'pieces.cpp',
  dependencies: [mpi_test_dep, output_dep, dependency('zlib', include_type: 'system')], override_options: test_options)
foreach ranks : get_option('mpi') == 'mpich' ? ['1', '2'] : ['1', '2', '7']
  test('harness on ' + ranks, mpirun, args: [ranks, harness_test], suite: 'harness', is_parallel: false, timeout: 120)
endforeach

sabotaged_program = executable('herald-sabotaged', 'sabotage.cpp',
  objects: herald_program.extract_all_objects(recursive: false),
  dependencies: [output_dep, subcommand_deps])
test('herald program', find_program('program'), args: [mpirun.full_path(), herald_program, sabotaged_program],
  suite: 'harness', is_parallel: false, timeout: 240)

application = executable('recorded-application', 'application.cpp', include_directories: private_includes,
  dependencies: herald_dep, override_options: test_options)
test('record and replay', find_program('recording'),
  args: [mpirun.full_path(), herald_program, sabotaged_program, application],
  suite: sanitized or get_option('mpi') == 'mpich' ? 'slow' : 'harness', is_parallel: false, timeout: 240)

# Every algorithm, form and peer against the oracle.
foreach ranks : get_option('mpi') == 'mpich' ? ['1', '2'] : rank_counts
  test('herald check on ' + ranks, mpirun, args: [ranks, herald_program, 'check', '--peers'],
    suite: ranks.to_int() > 3 ? 'slow' : 'harness', is_parallel: false, timeout: 300)
endforeach
