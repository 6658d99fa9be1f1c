public_includes = include_directories('.')
if not wheel
  install_subdir('herald', install_dir: get_option('includedir'))
endif
