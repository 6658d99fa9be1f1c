subcommand_deps += declare_dependency(
  link_with: static_library('sections-bench', 'sections.cpp', dependencies: output_dep))
