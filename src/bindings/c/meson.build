herald_sources += files('c_api.cpp')
