project('client', 'cpp', 'c', default_options: ['cpp_std=c++20'])

herald = dependency('herald')
executable('ring', 'ring.cpp', dependencies: herald)
executable('ring-c', 'ring.c', dependencies: herald)
