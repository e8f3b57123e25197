if(WHITTLE_BUILD_FUZZER)
  file(GLOB_RECURSE slicer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/slice/*.cpp)
  add_executable(whittle-fuzz fuzz/slicer_fuzzer.cpp ${slicer_sources} ${PROJECT_SOURCE_DIR}/src/support/digest.cpp
                              ${PROJECT_SOURCE_DIR}/src/support/text.cpp)
  target_link_libraries(whittle-fuzz PRIVATE Nettle::Nettle)
  target_include_directories(whittle-fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(whittle-fuzz PRIVATE -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(whittle-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
endif()
if(NOT WHITTLE_BUILD_TESTS)
  return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

add_library(whittle_test_helpers STATIC helpers.cpp processes.cpp)
target_include_directories(whittle_test_helpers PUBLIC .)
target_compile_options(whittle_test_helpers PUBLIC -O0)
target_link_libraries(whittle_test_helpers PUBLIC whittle_cli_parts GTest::gtest)
add_dependencies(whittle_test_helpers whittle_cli)
# Relative, so that the tests run in a copy of the checkout on another machine.
file(RELATIVE_PATH source_from_programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR})
target_compile_definitions(whittle_test_helpers PRIVATE WHITTLE_SOURCE_FROM_PROGRAMS="${source_from_programs}")

function(whittle_add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE whittle_test_helpers)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

set(WHITTLE_TEST_FOLDERS "*" CACHE STRING "The folders of tests/ whose tests go into whittle-tests")
list(TRANSFORM WHITTLE_TEST_FOLDERS APPEND "/*_test.cpp" OUTPUT_VARIABLE test_patterns)
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${test_patterns})
list(FILTER test_sources EXCLUDE REGEX "^(clang|core)/")
if(WHITTLE_REMOTE)
  list(APPEND test_sources remote/servers.cpp ${PROJECT_SOURCE_DIR}/tools/whittle-worker/landlock.cpp)
else()
  list(FILTER test_sources EXCLUDE REGEX "^remote/")
endif()
if(slice/generated_programs_test.cpp IN_LIST test_sources)
  list(APPEND test_sources slice/program_writer.cpp)
endif()
whittle_add_tests(whittle-tests ${test_sources})
target_link_libraries(whittle-tests PRIVATE whittle_examples)
if(NOT WHITTLE_TEST_FOLDERS STREQUAL "*")
  return()
endif()

# These tests link whittle::core as a user's program does.
add_executable(whittle-core-tests core/core_test.cpp)
target_compile_options(whittle-core-tests PRIVATE -O0)
target_link_libraries(whittle-core-tests PRIVATE whittle::core GTest::gtest_main)
gtest_discover_tests(whittle-core-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

if(TARGET whittle-clang)
  whittle_add_tests(whittle-clang-tests clang/tool_test.cpp clang/intrinsics_test.cpp)
  target_link_libraries(whittle-clang-tests PRIVATE whittle_clang_parts)
  add_dependencies(whittle-clang-tests whittle-clang)

  # What bind writes needs no LLVM.
  target_sources(whittle-tests PRIVATE clang/bound_test.cpp)
  target_compile_definitions(whittle-tests PRIVATE SHAPES_ANSWER=42)
  whittle_add_kernels(whittle-tests clang/bound/shapes.cu)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/bound_kernels bound_kernels)
  add_test(NAME Gpu.TheBoundExampleRuns COMMAND bound-kernels)
  set_tests_properties(Gpu.TheBoundExampleRuns PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endif()

set(runtime_examples ${PROJECT_SOURCE_DIR}/examples/runtime)
add_subdirectory(${runtime_examples} runtime_examples)
add_test(NAME Gpu.TheOverlapExampleRuns COMMAND example-overlap ${runtime_examples}/matmul.cu)
add_test(NAME Gpu.TheTmaExampleRuns COMMAND example-tma_cluster ${runtime_examples}/swap_tiles.cu)
add_test(NAME Gpu.TheTuningExampleRuns COMMAND example-tuning ${runtime_examples}/matmul.cu)
set_tests_properties(Gpu.TheOverlapExampleRuns Gpu.TheTmaExampleRuns Gpu.TheTuningExampleRuns PROPERTIES
                     SKIP_RETURN_CODE 77 TIMEOUT 120 ENVIRONMENT WHITTLE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/example_cache)

# A program that mixes Whittle with the CUDA runtime. It also shows that the public headers suit nvcc and C++17.
find_library(WHITTLE_CUDART cudart_static HINTS ${CudaHeaders_PREFIX} PATH_SUFFIXES lib64 lib)
if(WHITTLE_NVCC AND WHITTLE_CUDART)
  file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/whittle/*)
  add_custom_command(
    OUTPUT with_cudart.o
    COMMAND ${WHITTLE_NVCC} -std=c++17 -arch=sm_75 -Xcompiler=-fPIC -I${PROJECT_SOURCE_DIR}/include -c
            ${CMAKE_CURRENT_SOURCE_DIR}/runtime/with_cudart.cu -o with_cudart.o
    DEPENDS runtime/with_cudart.cu ${public_headers})
  add_executable(whittle-with-cudart with_cudart.o)
  set_target_properties(whittle-with-cudart PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(whittle-with-cudart PRIVATE whittle ${WHITTLE_CUDART} rt)
  add_test(NAME Gpu.WorksBesideTheCudaRuntime COMMAND whittle-with-cudart)
  set_tests_properties(Gpu.WorksBesideTheCudaRuntime PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endif()

add_dependencies(whittle-tests whittle_shared nvrtc-client-linking nvrtc-client-opening)
find_library(WHITTLE_NVRTC_LIBRARY nvrtc HINTS ${CudaHeaders_PREFIX} PATH_SUFFIXES lib64 lib REQUIRED)
foreach(way linking opening)
  add_executable(nvrtc-client-${way} drop_in/client.cpp)
  target_include_directories(nvrtc-client-${way} SYSTEM PRIVATE ${CudaHeaders_INCLUDE_DIR})
endforeach()
target_compile_definitions(nvrtc-client-linking PRIVATE LINKS_NVRTC)
target_link_libraries(nvrtc-client-linking PRIVATE ${WHITTLE_NVRTC_LIBRARY})

if(WHITTLE_INSTALL)
  add_test(NAME Install.AConsumerUsesTheMovedPrefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/consume installed ${PROJECT_BINARY_DIR})
  set_tests_properties(Install.AConsumerUsesTheMovedPrefix PROPERTIES TIMEOUT 600
                       ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};CUDA_HOME=${CudaHeaders_PREFIX}")
endif()

# The manual's C++ examples must compile.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(
  OUTPUT manual_examples.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=manual_examples.cpp "-DPAGES=${pages}" -DHAS_CLANG_TOOL=$<TARGET_EXISTS:whittle-clang>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/docs/Extract.cmake
  DEPENDS docs/Extract.cmake ${pages}
  VERBATIM)
add_library(whittle_manual_examples OBJECT manual_examples.cpp)
target_compile_options(whittle_manual_examples PRIVATE -O0 -Wno-shadow -Wno-unused)
target_link_libraries(whittle_manual_examples PRIVATE whittle)
if(TARGET whittle-clang)
  whittle_add_kernels(whittle_manual_examples kernels/everyday/whole_program.cu)
endif()
