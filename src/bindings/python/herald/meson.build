# This folder of the build tree is a whole package, so that tests and benchmarks can import it from there.
python = import('python').find_installation(modules: wheel ? [] : ['mpi4py', 'numpy'], required: python_option)
if not python.found()
  subdir_done()
endif
python_dep = python.dependency(required: python_option, include_type: 'system')
pybind11_dep = dependency('pybind11', required: python_option, include_type: 'system')
if not python_dep.found() or not pybind11_dep.found()
  subdir_done()
endif

# As one translation unit, so that pybind11 is compiled once.
python_module = python.extension_module('_herald',
  '../arguments.cpp', '../directory.cpp', '../halo.cpp', '../module.cpp', '../notifier.cpp', '../objects.cpp',
  '../results.cpp', '../route.cpp',
  include_directories: private_includes,
  dependencies: [herald_dep, python_dep, pybind11_dep],
  cpp_args: '-DNDEBUG',
  link_args: cpp.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['unity=on', 'unity_size=100'],
  install_rpath: wheel ? '' : get_option('prefix') / get_option('libdir'),
  subdir: 'herald',
  install: true)

foreach file : ['__init__.py', '_arithmetic.py', '_herald.pyi', '_inbox.py', '_item_types.py', 'py.typed']
  configure_file(input: file, output: file, copy: true)
  python.install_sources(file, subdir: 'herald', pure: false)
endforeach

python_env = environment()
python_env.prepend('PYTHONPATH', meson.current_build_dir() / '..')
with_python = true
