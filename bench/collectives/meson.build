subcommand_deps += declare_dependency(
  link_with: static_library('collectives',
    'arithmetic.cpp', 'floor.cpp', 'movement.cpp', 'reductions.cpp', 'run_case.cpp', 'suite.cpp', 'variable.cpp',
    'workload.cpp',
    dependencies: bench_base_dep))
