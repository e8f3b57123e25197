cmake_minimum_required(VERSION 3.22)
project(bound_kernels LANGUAGES CXX)

if(NOT TARGET whittle::whittle)
  find_package(whittle REQUIRED)
endif()

add_executable(bound-kernels main.cpp)
whittle_add_kernels(bound-kernels whole_program.cu)
