if(WHITTLE_BUILD_FUZZER)
  file(GLOB slicer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/slice/*.cpp)
  add_executable(whittle-fuzz fuzz/slicer_fuzzer.cpp ${slicer_sources} ${PROJECT_SOURCE_DIR}/src/support/text.cpp)
  target_include_directories(whittle-fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(whittle-fuzz PRIVATE -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(whittle-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
endif()
if(NOT WHITTLE_BUILD_TESTS)
  return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp */*.cpp)
add_executable(whittle-tests ${test_sources})
target_include_directories(whittle-tests PRIVATE .)
target_compile_options(whittle-tests PRIVATE -O0)
target_link_libraries(whittle-tests PRIVATE whittle_examples GTest::gtest)
add_dependencies(whittle-tests whittle_cli)
# Relative, so that the tests run in a copy of the checkout on another machine.
file(RELATIVE_PATH source_from_programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR})
set_property(SOURCE helpers.cpp PROPERTY COMPILE_DEFINITIONS WHITTLE_SOURCE_FROM_PROGRAMS="${source_from_programs}")
gtest_discover_tests(whittle-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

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
