subdir('c')

foreach language, built : {'fortran': with_fortran, 'python': with_python}
  if built
    subdir(language)
  else
    test(language, find_program('sh'), args: ['-c', 'echo this binding was not built; exit 77'], suite: 'bindings')
  endif
endforeach
subdir('petsc')

# For the p4est example.
p4est_check = find_program('check-p4est')
