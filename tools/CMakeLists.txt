find_package(CLI11 REQUIRED)

# All of the command-line tool but main, so that the tests, the demo and the benchmark can use its parts.
file(GLOB cli_sources CONFIGURE_DEPENDS whittle/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main.cpp$")
whittle_embed(example_kernels.cpp kernels whittle::cli example_kernels)
add_library(whittle_cli_parts STATIC ${cli_sources} example_kernels.cpp)
target_include_directories(whittle_cli_parts PUBLIC .)
target_link_libraries(whittle_cli_parts PUBLIC whittle_static whittle_internals)

add_executable(whittle_cli whittle/main.cpp)
set_target_properties(whittle_cli PROPERTIES OUTPUT_NAME whittle)
target_link_libraries(whittle_cli PRIVATE whittle_cli_parts whittle_quick_start CLI11::CLI11)
add_subdirectory(drop-in)
add_dependencies(whittle_cli whittle-worker whittle-nvrtc)

add_library(whittle_examples STATIC demo/examples.cpp)
target_link_libraries(whittle_examples PUBLIC whittle_cli_parts whittle_quick_start)
add_executable(whittle-demo demo/main.cpp)
target_link_libraries(whittle-demo PRIVATE whittle_examples)

file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmark/*.cpp)
add_executable(whittle-benchmark ${benchmark_sources})
target_link_libraries(whittle-benchmark PRIVATE whittle_cli_parts whittle_quick_start)
add_dependencies(whittle-benchmark whittle_cli)

if(WHITTLE_BUILD_CLANG_TOOL)
  add_subdirectory(whittle-clang)
endif()
