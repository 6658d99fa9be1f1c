subdir('c')
subdir('petsc')

# For the p4est example.
p4est_check = find_program('check-p4est')
