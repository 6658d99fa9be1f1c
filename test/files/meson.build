files_test = executable('test-files', 'formats.cpp', 'halo.cpp',
  cpp_args: '-DHERALD_SHARED_DATA="@0@"'.format(meson.project_source_root() / '../shared/data'),
  dependencies: [mpi_test_dep, files_dep, dependency('zlib', include_type: 'system')],
  override_options: test_options)

# Reading takes many small collectives, which crawl under an oversubscribed MPICH.
foreach ranks : get_option('mpi') == 'mpich' ? ['1', '2'] : ['1', '2', '7']
  test('files on ' + ranks, mpirun, args: [ranks, files_test], suite: 'files', is_parallel: false, timeout: 120)
endforeach
