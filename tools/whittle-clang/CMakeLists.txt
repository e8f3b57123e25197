# Not Clang's own CMake package, which insists on every tool of the release being installed.
find_path(WHITTLE_CLANG_PREFIX lib/clang/22/include/__clang_cuda_runtime_wrapper.h DOC "The prefix of Clang 22"
          HINTS /usr/lib/llvm-22 /usr/lib64/llvm22 ENV CONDA_PREFIX)
find_file(WHITTLE_CLANG_TOOLING include/clang/Tooling/Tooling.h PATHS ${WHITTLE_CLANG_PREFIX} NO_DEFAULT_PATH)
find_library(WHITTLE_CLANG_LIBRARY clang-cpp PATHS ${WHITTLE_CLANG_PREFIX} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
find_library(WHITTLE_LLVM_LIBRARY LLVM PATHS ${WHITTLE_CLANG_PREFIX} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
if(NOT (WHITTLE_CLANG_PREFIX AND WHITTLE_CLANG_TOOLING AND WHITTLE_CLANG_LIBRARY AND WHITTLE_LLVM_LIBRARY))
  set(severity FATAL_ERROR)
  if(WHITTLE_BUILD_CLANG_TOOL STREQUAL "AUTO")
    set(severity STATUS)
  endif()
  message(${severity} "whittle-clang needs Clang 22's libraries; run tools/dev build, or set WHITTLE_CLANG_PREFIX")
  return()
endif()

# All but main, so that the tests can parse with it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(whittle_clang_parts STATIC ${sources})
target_include_directories(whittle_clang_parts SYSTEM PUBLIC ${WHITTLE_CLANG_PREFIX}/include)
target_compile_options(whittle_clang_parts PRIVATE -O0) # Its time is Clang's and NVRTC's, and it builds in half the time.
target_link_libraries(whittle_clang_parts PUBLIC whittle_cli_parts ${WHITTLE_CLANG_LIBRARY} ${WHITTLE_LLVM_LIBRARY})
set_property(SOURCE parse.cpp PROPERTY COMPILE_DEFINITIONS WHITTLE_CLANG_RESOURCES="${WHITTLE_CLANG_PREFIX}/lib/clang/22")

add_executable(whittle-clang main.cpp)
add_executable(whittle::clang ALIAS whittle-clang)
set_target_properties(whittle-clang PROPERTIES EXPORT_NAME clang INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_options(whittle-clang PRIVATE -O0)
target_link_libraries(whittle-clang PRIVATE whittle_clang_parts CLI11::CLI11)
