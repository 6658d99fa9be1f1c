# A program of its own, as it stands between PETSc and the functions that libherald-petsc replaces.
if petsc_dep.found()
  petsc_workloads_dep = declare_dependency(
    link_with: static_library('petsc-workloads', 'workloads.cpp', dependencies: [petsc_dep, mpi_dep]),
    include_directories: include_directories('.'),
    dependencies: petsc_dep)
  petsc_bench = executable('petsc-bench', 'main.cpp',
    cpp_args: '-DHERALD_PETSC_DROP_IN="@0@"'.format(petsc_drop_in.full_path()),
    dependencies: [petsc_workloads_dep, harness_dep, fmt_dep],
    link_args: '-ldl',
    link_depends: petsc_drop_in,
    export_dynamic: true)
endif
