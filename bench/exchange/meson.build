subcommand_deps += declare_dependency(
  link_with: static_library('exchange', 'exchange.cpp', 'selection.cpp', 'tune.cpp',
    dependencies: [output_dep, files_dep, peers_dep]))
