find_package(CLI11 REQUIRED)

# The demo needs only these parts of the command-line tool, and the core.
whittle_embed(example_kernels.cpp kernels whittle::cli example_kernels)
set(basic_sources whittle/plain_compile.cpp whittle/terminal.cpp)
add_library(whittle_cli_basics OBJECT ${basic_sources} example_kernels.cpp)
target_include_directories(whittle_cli_basics PUBLIC .)
target_link_libraries(whittle_cli_basics PUBLIC whittle_internals nlohmann_json::nlohmann_json)

add_library(whittle_examples OBJECT demo/examples.cpp)
target_link_libraries(whittle_examples PUBLIC whittle_internals whittle_quick_start)
add_executable(whittle-demo demo/main.cpp)
target_link_libraries(whittle-demo PRIVATE whittle_examples whittle_cli_basics whittle_core_static)

# This is all of the command-line tool but main, so that the tests and the other tools can use its parts.
file(GLOB cli_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} whittle/*.cpp)
list(REMOVE_ITEM cli_sources ${basic_sources} whittle/main.cpp)
if(WHITTLE_REMOTE)
  list(REMOVE_ITEM cli_sources whittle/serve_without_remote.cpp)
else()
  list(REMOVE_ITEM cli_sources whittle/serve_command.cpp)
  list(APPEND cli_sources $<TARGET_OBJECTS:whittle_json>)
endif()
add_library(whittle_cli_parts STATIC ${cli_sources})
target_link_libraries(whittle_cli_parts PUBLIC whittle_cli_basics whittle_static)

add_executable(whittle_cli whittle/main.cpp)
set_target_properties(whittle_cli PROPERTIES OUTPUT_NAME whittle)
target_link_libraries(whittle_cli PRIVATE whittle_cli_parts whittle_quick_start CLI11::CLI11)
add_subdirectory(drop-in)
add_dependencies(whittle_cli whittle-worker whittle-nvrtc)

if(WHITTLE_REMOTE)
  file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmark/*.cpp)
  add_executable(whittle-benchmark ${benchmark_sources})
  target_link_libraries(whittle-benchmark PRIVATE whittle_cli_parts whittle_quick_start Boost::headers)
  target_compile_definitions(whittle-benchmark PRIVATE WHITTLE_TEST_KERNELS="${PROJECT_SOURCE_DIR}/tests/kernels")
  add_dependencies(whittle-benchmark whittle_cli)
endif()

if(WHITTLE_BUILD_CLANG_TOOL AND (WHITTLE_REMOTE OR NOT WHITTLE_BUILD_CLANG_TOOL STREQUAL "AUTO"))
  add_subdirectory(whittle-clang)
endif()
