public_includes = include_directories('.')
install_subdir('herald', install_dir: get_option('includedir'))
