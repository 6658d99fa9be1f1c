sections_test = executable('test-sections', 'sections.cpp', dependencies: mpi_test_dep, override_options: test_options)

foreach ranks : rank_counts
  test('sections on ' + ranks, mpirun, args: [ranks, sections_test], suite: 'sections', is_parallel: false, timeout: 60)
endforeach
test('herald sections', mpirun, args: ['1', herald_program, 'sections', '--sizes', '24,1KiB'],
  suite: 'sections', is_parallel: false, timeout: 60)
