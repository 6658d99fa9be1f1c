project('client', 'cpp', 'c', default_options: ['cpp_std=c++20'])

herald = dependency('herald')
executable('ring', 'ring.cpp', dependencies: herald)
executable('ring-c', 'ring.c', dependencies: herald)

if import('fs').exists('cells.f90')
  add_languages('fortran', native: false)
  executable('cells', 'cells.f90', dependencies: dependency('herald-fortran'))
endif
