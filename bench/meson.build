json_dep = dependency('nlohmann_json', include_type: 'system')

# What every subcommand builds on: timing, the result model and the output formats.
bench_base_dep = declare_dependency(
  include_directories: [include_directories('.'), private_includes],
  dependencies: [harness_dep, fmt_dep])
output_dep = declare_dependency(
  link_with: static_library('output',
    'output/baseline.cpp', 'output/csv.cpp', 'output/escape.cpp', 'output/json.cpp', 'output/junit.cpp',
    'output/recorder.cpp', 'output/replace_file.cpp',
    dependencies: [bench_base_dep, json_dep]),
  dependencies: bench_base_dep)

subdir('files')

# Each subcommand's directory adds its library here.
subcommand_deps = []
subdir('peers')
subdir('exchange')
subdir('collectives')
subdir('report')
subdir('layers')
subdir('sections')
subdir('petsc')

herald_program = executable('herald', 'main.cpp', 'command_line.cpp',
  dependencies: [output_dep, subcommand_deps, dependency('CLI11', include_type: 'system')],
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
  install: true)

executable('shared-memory-costs', 'shared_memory_costs.cpp', dependencies: [fmt_dep, dependency('threads')],
  build_by_default: false)
