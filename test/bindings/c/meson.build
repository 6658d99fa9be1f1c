c_api_test = executable('c-api-test', 'directory.c', 'exchanges.c', 'halo.c', 'main.c', 'message_queue.c',
  'outbox.c', 'route.c', dependencies: herald_dep, override_options: test_options)
foreach ranks : rank_counts
  test('c-api-' + ranks, mpirun, args: [ranks, c_api_test], is_parallel: false, timeout: 60)
endforeach

algorithm_names = executable('algorithm-names', 'algorithm_names.c', dependencies: herald_dep)
