# These are the manual's worked examples. Each checks its own results.
cmake_minimum_required(VERSION 3.22)
project(runtime_examples LANGUAGES CXX)

if(NOT TARGET whittle::whittle)
  find_package(whittle REQUIRED)
endif()

foreach(name overlap tma_cluster tuning)
  add_executable(example-${name} ${name}.cpp)
  target_compile_features(example-${name} PRIVATE cxx_std_20)
  target_link_libraries(example-${name} PRIVATE whittle::whittle)
endforeach()
