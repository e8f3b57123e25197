cmake_minimum_required(VERSION 3.22)
project(whittle VERSION 0.1.0 DESCRIPTION "A run-time compiler for CUDA kernels" LANGUAGES CXX)

option(WHITTLE_BUILD_TOOLS "Build the command-line tool and the examples" ${PROJECT_IS_TOP_LEVEL})
option(WHITTLE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WHITTLE_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
set(WHITTLE_BUILD_CLANG_TOOL AUTO CACHE STRING "Build whittle-clang: ON, OFF, or AUTO where Clang 22's libraries are found")
option(WHITTLE_BUILD_FUZZER "Build the libFuzzer target (needs Clang)" OFF)
option(WHITTLE_WARNINGS_AS_ERRORS "Fail on warnings" OFF)
option(WHITTLE_STATIC_RUNTIME "Link libcrypto, hiredis and libstdc++ into the programs, which then start sooner" OFF)

include(GNUInstallDirs)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -fno-semantic-interposition)
if(WHITTLE_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
# For the programs whose start-up counts.
add_library(whittle_quick_start INTERFACE)
if(WHITTLE_STATIC_RUNTIME)
  set(OPENSSL_USE_STATIC_LIBS ON)
  set(Hiredis_USE_STATIC_LIBS ON)
  target_link_options(whittle_quick_start INTERFACE -static-libstdc++ -static-libgcc)
endif()

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CudaHeaders REQUIRED)
find_package(Hiredis REQUIRED MODULE)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.cpp)

# The remaining arguments are the folders whose sources make up the build's identity.
function(whittle_embed output folder namespace function)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE hashed)
  set(patterns "${PROJECT_SOURCE_DIR}/${folder}" ${hashed})
  list(TRANSFORM patterns APPEND "/*")
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${patterns})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DNAMESPACE=${namespace}
            -DFUNCTION=${function} "-DHASHED=${hashed}" -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake ${inputs}
    VERBATIM)
endfunction()
whittle_embed(embedded.cpp headers_minimal whittle::compile embedded_headers src/slice src/compile src/toolkit src/workers)

# What code needs to include the headers under src/.
add_library(whittle_internals INTERFACE)
target_include_directories(whittle_internals INTERFACE src)
target_compile_definitions(whittle_internals INTERFACE OPENSSL_API_COMPAT=10101)
target_link_libraries(whittle_internals INTERFACE OpenSSL::Crypto Hiredis::Hiredis nlohmann_json::nlohmann_json Boost::headers)

add_library(whittle_objects OBJECT ${library_sources} embedded.cpp)
target_link_libraries(whittle_objects PRIVATE whittle_internals)
target_compile_options(whittle_objects PRIVATE $<$<CONFIG:>:-O2>) # Speed is the point, also without a build type.
add_library(whittle_static STATIC $<TARGET_OBJECTS:whittle_objects>)
add_library(whittle_shared SHARED $<TARGET_OBJECTS:whittle_objects>)
foreach(kind objects static shared)
  target_include_directories(whittle_${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_include_directories(whittle_${kind} SYSTEM PUBLIC $<BUILD_INTERFACE:${CudaHeaders_INCLUDE_DIR}>)
  target_compile_features(whittle_${kind} PUBLIC cxx_std_17)
  target_link_libraries(whittle_${kind} PRIVATE OpenSSL::Crypto Hiredis::Hiredis Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(whittle_${kind} PROPERTIES OUTPUT_NAME whittle EXPORT_NAME ${kind})
endforeach()
set_target_properties(whittle_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                                LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/whittle.map)
target_link_options(whittle_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/whittle.map LINKER:--gc-sections)

# What a project links that builds Whittle as a part of itself. The run path is how its programs find whittle-worker.
function(whittle_offer target alias library)
  add_library(${target} INTERFACE)
  add_library(whittle::${alias} ALIAS ${target})
  target_link_libraries(${target} INTERFACE ${library})
  target_link_options(${target} INTERFACE "-Wl,-rpath,${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(${target} whittle-worker)
endfunction()
whittle_offer(whittle_offered_static static whittle_static)
whittle_offer(whittle_offered_shared shared whittle_shared)
whittle_offer(whittle whittle $<IF:$<BOOL:${BUILD_SHARED_LIBS}>,whittle_shared,whittle_static>)

set_property(SOURCE src/service/compiler.cpp PROPERTY COMPILE_DEFINITIONS WHITTLE_VERSION="${PROJECT_VERSION}")
set_property(SOURCE src/toolkit/installation.cpp PROPERTY COMPILE_DEFINITIONS WHITTLE_BUILD_TOOLKIT="${CudaHeaders_PREFIX}")
set(companions_folder "${CMAKE_INSTALL_LIBDIR}/whittle")
cmake_path(ABSOLUTE_PATH companions_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE companions_installed)
file(RELATIVE_PATH companions_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${companions_installed}")
set_property(SOURCE src/support/companions.cpp PROPERTY COMPILE_DEFINITIONS
             WHITTLE_COMPANIONS_FROM_BIN="${companions_from_bin}" WHITTLE_COMPANIONS_INSTALLED="${companions_installed}")

# One file logs, so spdlog and its fmt are compiled into that file and no program has to find them at run time.
target_include_directories(whittle_objects SYSTEM PRIVATE $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>)
set_property(SOURCE src/support/log.cpp PROPERTY COMPILE_DEFINITIONS FMT_HEADER_ONLY
             $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_COMPILE_DEFINITIONS>)

include(WhittleKernels)
add_subdirectory(tools/whittle-worker)
if(WHITTLE_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(WHITTLE_BUILD_TESTS OR WHITTLE_BUILD_FUZZER)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WHITTLE_INSTALL)
  include(Install)
endif()
