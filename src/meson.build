private_includes = include_directories('.')

core_sources = files(
  'algorithms/allgather.cpp',
  'algorithms/exchange.cpp',
  'algorithms/hub.cpp',
  'algorithms/nary.cpp',
  'algorithms/nbx.cpp',
  'algorithms/pcx.cpp',
  'algorithms/pex.cpp',
  'algorithms/ranges.cpp',
  'algorithms/rsx.cpp',
  'algorithms/superset.cpp',
  'algorithms/table.cpp',
  'api/default_notifier.cpp',
  'api/notifier.cpp',
  'api/pending.cpp',
  'api/tuning.cpp',
  'api/version.cpp',
  'base/aligned_memory.cpp',
  'base/grouping.cpp',
  'base/memory_cache.cpp',
  'base/stopwatch.cpp',
  'base/task.cpp',
  'mpi/collectives/allgather.cpp',
  'mpi/collectives/alltoall.cpp',
  'mpi/collectives/reduce_scatter.cpp',
  'mpi/messenger.cpp',
  'mpi/private_comm.cpp',
  'mpi/rendezvous.cpp',
  'mpi/requests.cpp',
  'mpi/topology.cpp',
  'mpi/window.cpp',
  'node/algorithm_set.cpp',
  'node/auto.cpp',
  'node/crossing.cpp',
  'node/direct_copy.cpp',
  'node/locate.cpp',
  'node/many_nodes.cpp',
  'node/node.cpp',
  'node/node_memory.cpp',
  'node/node_steps.cpp',
  'node/relay.cpp',
  'node/reusable_segment.cpp',
  'node/routing_policy.cpp',
  'node/set_up.cpp',
  'node/shared_arena.cpp',
  'node/shared_segment.cpp',
  'node/stream.cpp',
  'pipeline/communicator.cpp',
  'pipeline/faults.cpp',
  'pipeline/inbox_storage.cpp',
  'pipeline/monitor.cpp',
  'pipeline/notifier_state.cpp',
  'pipeline/packer.cpp',
  'pipeline/pipeline.cpp',
  'pipeline/progress.cpp',
  'pipeline/queue.cpp',
  'pipeline/recording.cpp',
  'pipeline/registry.cpp',
  'pipeline/schedule.cpp',
  'pipeline/sparse_call.cpp',
  'pipeline/unpacker.cpp',
)

boost_dep = dependency('boost').partial_dependency(compile_args: true, includes: true)
library_deps = [mpi_dep, boost_dep]

# Each layer is one translation unit, so that a call's stages inline into each other; it also builds in a third of the time.
layer_settings = {
  'include_directories': [public_includes, private_includes],
  'dependencies': library_deps,
  'cpp_args': ['-DHERALD_VERSION="@0@"'.format(meson.project_version()),
    cpp.get_supported_arguments('-fno-semantic-interposition', '-fno-plt', '-mprfchw', '-Wno-subobject-linkage')],
  'gnu_symbol_visibility': 'inlineshidden',
  'override_options': ['unity=on', 'unity_size=100'],
  'pic': true,
}

core = static_library('core', core_sources, kwargs: layer_settings)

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
  'soversion': abi_version,
  'install': not wheel,
}

herald_lib = library('herald', herald_sources,
  include_directories: [public_includes, private_includes],
  dependencies: library_deps,
  link_whole: [core, collectives, halo, c_api],
  kwargs: library_settings)

herald_dep = declare_dependency(link_with: herald_lib, include_directories: public_includes, dependencies: mpi_dep)
meson.override_dependency('herald', herald_dep)
