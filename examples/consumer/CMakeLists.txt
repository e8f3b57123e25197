# Uses an installed Whittle, or with -DWHITTLE_GIT=URL, fetches and builds one.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(WHITTLE_GIT)
  include(FetchContent)
  FetchContent_Declare(whittle GIT_REPOSITORY "${WHITTLE_GIT}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(whittle)
else()
  find_package(whittle 0.1 REQUIRED COMPONENTS static)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE whittle::whittle)

add_executable(consumer-core main.cpp)
target_link_libraries(consumer-core PRIVATE whittle::core)

add_executable(consumer-static main.cpp)
target_link_libraries(consumer-static PRIVATE whittle::static)
