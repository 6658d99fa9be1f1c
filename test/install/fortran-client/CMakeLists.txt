cmake_minimum_required(VERSION 3.16)
project(client Fortran)
find_package(herald 0.2 REQUIRED)

add_executable(cells cells.f90)
target_link_libraries(cells herald::fortran)
