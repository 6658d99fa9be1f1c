# Only test/fuzz/run builds these, with clang. They are declared everywhere so that clang-tidy sees them.
foreach name, dependency : {'files': files_dep, 'sections': herald_dep}
  executable('fuzz-' + name, name + '.cpp', dependencies: dependency, link_args: '-fsanitize=fuzzer',
    build_by_default: false)
endforeach
