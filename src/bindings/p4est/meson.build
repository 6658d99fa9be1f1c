# Debian's p4est has no pkg-config file.
p4est_dep = [
  cpp.find_library('p4est', has_headers: 'p4est_config.h', required: peers_option),
  cpp.find_library('sc', has_headers: 'sc_config.h', required: peers_option),
]
with_p4est = p4est_dep[0].found() and p4est_dep[1].found()

if with_p4est
  p4est_shim = shared_library('herald-p4est', 'sc_notify.c',
    include_directories: private_includes,
    dependencies: herald_dep,
    gnu_symbol_visibility: 'hidden',
    version: meson.project_version(),
    install_rpath: '$ORIGIN',
    install: true)
endif
