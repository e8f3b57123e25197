# Writes OUTPUT, in which each C++ example of the PAGES is the body of a function. Run with -P.
cmake_minimum_required(VERSION 3.22)
set(includes "")
set(functions "")
set(count 0)
foreach(page IN LISTS PAGES)
  file(READ "${page}" rest)
  while(TRUE)
    string(FIND "${rest}" "```cpp\n" start)
    if(start EQUAL -1)
      break()
    endif()
    math(EXPR start "${start} + 7")
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} example)
    if(example MATCHES "\\.cu\\.hpp" AND NOT HAS_CLANG_TOOL)
      continue()
    endif()
    if(example MATCHES "^(#include [^\n]*\n)+")
      string(APPEND includes "${CMAKE_MATCH_0}")
      string(REPLACE "${CMAKE_MATCH_0}" "" example "${example}")
    endif()
    math(EXPR count "${count} + 1")
    string(APPEND functions "\n// ${page}\nvoid example${count}() {\n${example}}\n")
  endwhile()
endforeach()
if(count EQUAL 0)
  message(FATAL_ERROR "no example was found")
endif()

file(WRITE "${OUTPUT}" "#include <nvrtc.h>\n#include <whittle/whittle.hpp>\n${includes}
// What an example may use without declaring it.
extern const char* text;
extern whittle::Stream stream;
extern whittle::Kernel kernel;
extern whittle::LaunchConfig config;
extern whittle::DeviceMemory data;
extern int n;
${functions}")
