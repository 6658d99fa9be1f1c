private_includes = include_directories('.')

core_sources = files(
  'algorithms/allgather.cpp',
  'algorithms/auto.cpp',
  'algorithms/forwarder.cpp',
  'algorithms/hub.cpp',
  'algorithms/nary.cpp',
  'algorithms/nbx.cpp',
  'algorithms/node.cpp',
  'algorithms/node/bundling.cpp',
  'algorithms/node/crossing.cpp',
  'algorithms/node/many_nodes.cpp',
  'algorithms/node/one_node.cpp',
  'algorithms/node/placement.cpp',
  'algorithms/node/relay.cpp',
  'algorithms/node/segment.cpp',
  'algorithms/node/survey.cpp',
  'algorithms/pcx.cpp',
  'algorithms/pex.cpp',
  'algorithms/ranges.cpp',
  'algorithms/rsx.cpp',
  'algorithms/superset.cpp',
  'algorithms/table.cpp',
  'base/aligned_memory.cpp',
  'base/stopwatch.cpp',
  'base/task.cpp',
  'inbox.cpp',
  'mpi/channel.cpp',
  'mpi/mailer.cpp',
  'mpi/requests.cpp',
  'notifier.cpp',
  'pending.cpp',
  'pipeline/context.cpp',
  'pipeline/exchange.cpp',
  'pipeline/faults.cpp',
  'pipeline/join.cpp',
  'pipeline/packer.cpp',
  'pipeline/queue.cpp',
  'pipeline/registry.cpp',
  'pipeline/stall_watch.cpp',
  'pipeline/unpacker.cpp',
  'schedule.cpp',
  'shared/direct_copy.cpp',
  'shared/shared_stage.cpp',
  'tuning.cpp',
  'version.cpp',
)

boost_dep = dependency('boost').partial_dependency(compile_args: true, includes: true)
library_deps = [mpi_dep, boost_dep]

# As one translation unit, so that a call's stages inline into each other; it also builds in a third of the time.
core = static_library('core', core_sources,
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  cpp_args: ['-DHERALD_VERSION="@0@"'.format(meson.project_version()),
    cpp.get_supported_arguments('-fno-semantic-interposition', '-fno-plt', '-mprfchw', '-Wno-subobject-linkage')],
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['unity=on', 'unity_size=100'],
  pic: true)

# The layers above the core add themselves.
herald_sources = []
subdir('collectives')
subdir('helpers')
subdir('helpers/halo')
subdir('bindings/c')

# What the installed libraries share.
library_settings = {
  'gnu_symbol_visibility': 'inlineshidden',
  'link_args': cpp.get_supported_link_arguments('-Wl,--version-script=' + meson.current_source_dir() / 'package/exports.map'),
  'link_depends': files('package/exports.map'),
  'version': meson.project_version(),
  'install': true,
}

herald_lib = library('herald', herald_sources,
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  link_whole: [core, collectives, halo],
  kwargs: library_settings)

herald_dep = declare_dependency(link_with: herald_lib, include_directories: public_includes, dependencies: mpi_dep)
meson.override_dependency('herald', herald_dep)
