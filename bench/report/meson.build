subcommand_deps += declare_dependency(
  link_with: static_library('report', 'charts.cpp', 'document.cpp', 'page.cpp', 'report.cpp', 'timings.cpp',
    dependencies: output_dep))
