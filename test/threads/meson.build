# ThreadSanitizer cannot be combined with another sanitizer.
if get_option('b_sanitize') == 'none'
  steps_sources = []
  foreach name : ['base/aligned_memory', 'base/memory_cache', 'base/task', 'node/direct_copy', 'node/node_steps', 'node/relay',
      'node/shared_arena', 'node/shared_segment', 'node/stream']
    steps_sources += '../../src' / name + '.cpp'
  endforeach
  steps_test = executable('node-steps-test', 'node_steps.cpp', steps_sources,
    include_directories: [public_includes, private_includes],
    dependencies: [doctest_dep, boost_dep, dependency('threads')],
    cpp_args: ['-fsanitize=thread', cpp.get_supported_arguments('-Wno-subobject-linkage')],
    link_args: '-fsanitize=thread',
    override_options: ['optimization=1', 'unity=on', 'unity_size=100'])
  # Without address randomisation, whose wide range on recent kernels defeats ThreadSanitizer.
  test('shared memory under ThreadSanitizer', find_program('setarch'), args: ['-R', steps_test],
    suite: 'threads', is_parallel: false, timeout: 120)
endif
