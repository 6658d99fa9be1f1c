files_sources = files(
  'dealt_file.cpp',
  'declared_graph.cpp',
  'edge_list.cpp',
  'entries.cpp',
  'fields.cpp',
  'halo.cpp',
  'header.cpp',
  'matrix_market.cpp',
  'matrix_share.cpp',
  'metis_graph.cpp',
  'partition.cpp',
  'text_file.cpp',
)

# Include its headers as "files/halo.hpp" and "files/entries.hpp".
files_dep = declare_dependency(
  link_with: static_library('herald-files', files_sources,
    include_directories: [public_includes, private_includes],
    dependencies: [
      mpi_dep,
      dependency('boost', include_type: 'system'),
      dependency('fmt', include_type: 'system'),
      dependency('zlib', include_type: 'system'),
    ]),
  include_directories: [public_includes, include_directories('..')],
  dependencies: mpi_dep)
