# The other languages. Each is built only if what it needs is there; the C API is part of the library.
unwanted = meson.is_subproject() or simulated or get_option('b_sanitize') != 'none'

with_fortran = false
fortran_option = get_option('fortran').disable_auto_if(unwanted or wheel)
if fortran_option.allowed()
  subdir('fortran')
endif

# mpi4py must share herald's MPI, and distributions build it with Open MPI.
with_python = false
python_option = get_option('python').disable_auto_if(unwanted or get_option('mpi') != 'ompi-c')
if python_option.allowed()
  subdir('python/herald')
endif
