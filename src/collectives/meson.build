collectives = static_library('collectives',
  'argument_check.cpp', 'reducer.cpp', 'movement.cpp', 'plan.cpp', 'reduce.cpp', 'scan.cpp', 'variable.cpp',
  kwargs: layer_settings)
