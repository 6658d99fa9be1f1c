# Real nodes with TCP between them. Each test skips where the virtual cluster cannot be had.
on_cluster = {'suite': 'cluster', 'is_parallel': false, 'timeout': 180}
brief_check = [herald_program, 'check', '--pattern', 'ragged,dense,interleaved', '--rounds', '6']

foreach name, layout : {
    'uneven nodes': ['3,1,2'],
    'round-robin nodes': ['2,2,1', '--map-by', 'node'],
    'one rank per node': ['1,1,1']}
  test('herald check on ' + name, vcluster, args: [layout, brief_check],
    kwargs: on_cluster + (sanitized and name != 'uneven nodes' ? {'suite': 'slow'} : {}))
  foreach what, program : {'core': core_tests, 'collectives': collectives_test}
    test(what + ' across ' + name, vcluster, args: [layout, program],
      kwargs: on_cluster + (name == 'uneven nodes' ? {} : {'suite': 'slow'}))
  endforeach
endforeach

test('stress across uneven nodes', vcluster, args: ['3,1,2', stress, stress_anywhere], kwargs: on_cluster + {'suite': 'slow'})
test('herald check on 4 nodes of 8', vcluster, args: ['8,8,8,8', brief_check], kwargs: on_cluster + {'suite': 'slow'})

# Only Open MPI 4 has the component that makes windows over TCP, and Debian's settings turn it off.
if mpi_module.version().version_compare('<5')
  test('rsx across nodes with a window', vcluster,
    args: ['2,2', '--mca', 'osc', 'pt2pt,sm', stress, '--test-case=rsx with a window'], kwargs: on_cluster)
endif
test('rsx across nodes without a window', vcluster,
  args: ['2,2', '--mca', 'osc', 'sm', stress, '--test-case=rsx without a window'], kwargs: on_cluster)
