# ThreadSanitizer cannot be combined with another sanitizer.
if get_option('b_sanitize') == 'none'
  boards_test = executable('boards-test', 'boards.cpp', '../../src/base/task.cpp', '../../src/shared/direct_copy.cpp',
    '../../src/shared/shared_stage.cpp',
    include_directories: [public_includes, private_includes],
    dependencies: [doctest_dep, boost_dep, dependency('threads')],
    cpp_args: '-fsanitize=thread',
    link_args: '-fsanitize=thread',
    override_options: ['optimization=1'])
  # Without address randomisation, whose wide range on recent kernels defeats ThreadSanitizer.
  test('shared memory under ThreadSanitizer', find_program('setarch'), args: ['-R', boards_test],
    suite: 'threads', is_parallel: false, timeout: 120)
endif
