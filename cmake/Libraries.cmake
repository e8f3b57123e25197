# Defines Whittle's libraries. Each is the core's objects, and either those of src/remote or a file that stands in for
# them and warns.

find_package(CudaHeaders REQUIRED)
find_package(Nettle REQUIRED MODULE)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

# Writes a source file that holds the files of a folder. The remaining arguments are the folders whose sources make up
# the build's identity.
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
  # The output changes with nearly every edit, so it is compiled alone and makes no other file compile again.
  set_property(SOURCE ${output} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Code that includes the headers under src/ links this.
add_library(whittle_internals INTERFACE)
target_include_directories(whittle_internals INTERFACE src include)
target_include_directories(whittle_internals SYSTEM INTERFACE ${CudaHeaders_INCLUDE_DIR})
target_link_libraries(whittle_internals INTERFACE Nettle::Nettle)

function(whittle_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE whittle_internals)
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O2>) # A build without a build type is optimised too.
endfunction()

# Defines a library from the core's objects and from the object libraries that the remaining arguments name.
function(whittle_add_library target type file_name export_name)
  add_library(${target} ${type})
  foreach(objects whittle_core_objects ${ARGN})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${CudaHeaders_INCLUDE_DIR}>)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_link_libraries(${target} PRIVATE Nettle::Nettle Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name} EXPORT_NAME ${export_name})
  if(type STREQUAL "SHARED")
    set(exports ${PROJECT_SOURCE_DIR}/cmake/whittle.map)
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} LINK_DEPENDS ${exports}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
  endif()
endfunction()

# These are the libraries of whittle::core.

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/(remote|json)/[^/]*$|/without_remote.cpp$")
whittle_embed(embedded.cpp headers_minimal whittle::headers embedded_headers
              src/support src/cache src/slice src/headers src/dialect src/image src/compiler src/toolkit src/workers)
whittle_add_objects(whittle_core_objects ${core_sources} embedded.cpp)
whittle_add_objects(whittle_without_remote src/compiler/without_remote.cpp)
whittle_add_library(whittle_core_static STATIC whittle-core core_static whittle_without_remote)
whittle_add_library(whittle_core_shared SHARED whittle-core core whittle_without_remote)

set_property(SOURCE src/compiler/compiler.cpp PROPERTY COMPILE_DEFINITIONS WHITTLE_VERSION="${PROJECT_VERSION}")
set(build_toolkit "${CudaHeaders_PREFIX}")
if(SKBUILD) # A wheel's toolkit lay in a scratch folder, where anybody could later put a library of their own.
  set(build_toolkit "")
endif()
set_property(SOURCE src/toolkit/installation.cpp PROPERTY COMPILE_DEFINITIONS WHITTLE_BUILD_TOOLKIT="${build_toolkit}")
set(helpers_folder "${CMAKE_INSTALL_LIBDIR}/whittle")
cmake_path(ABSOLUTE_PATH helpers_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE helpers_installed)
file(RELATIVE_PATH helpers_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${helpers_installed}")
if(SKBUILD) # The same holds for a wheel's prefix.
  set(helpers_installed "/usr/local/lib/whittle")
endif()
set_property(SOURCE src/support/helper_programs.cpp PROPERTY COMPILE_DEFINITIONS
             WHITTLE_HELPERS_FROM_BIN="${helpers_from_bin}" WHITTLE_HELPERS_INSTALLED="${helpers_installed}")

# Only one file uses spdlog. It and its fmt are compiled into that file, so that no program has to find them at run time.
target_include_directories(whittle_core_objects SYSTEM PRIVATE
                           $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>)
set_property(SOURCE src/support/log.cpp PROPERTY COMPILE_DEFINITIONS FMT_HEADER_ONLY
             $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_COMPILE_DEFINITIONS>)

# These are the libraries of whittle::whittle.

if(WHITTLE_REMOTE OR WHITTLE_BUILD_TOOLS)
  find_package(nlohmann_json REQUIRED)
  whittle_add_objects(whittle_json src/json/result.cpp)
  target_link_libraries(whittle_json PRIVATE nlohmann_json::nlohmann_json)
endif()
set(remote_objects whittle_without_remote)
set(remote_libraries "")
if(WHITTLE_REMOTE)
  find_package(Hiredis REQUIRED MODULE)
  find_package(Boost 1.81 REQUIRED CONFIG)
  set(remote_libraries Hiredis::Hiredis)
  if(Boost_VERSION VERSION_GREATER_EQUAL 1.82) # Before that, src/remote/url.cpp compiles Boost.URL itself.
    find_package(Boost 1.82 REQUIRED CONFIG COMPONENTS url)
    list(APPEND remote_libraries Boost::url)
  endif()
  file(GLOB remote_sources CONFIGURE_DEPENDS src/remote/*.cpp)
  whittle_add_objects(whittle_remote ${remote_sources})
  target_link_libraries(whittle_remote PRIVATE ${remote_libraries} Boost::headers nlohmann_json::nlohmann_json)
  # A unity build includes this file, and g++ then warns of its members whose types are in an unnamed namespace.
  set_property(SOURCE src/remote/http_server.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  set(remote_objects whittle_remote whittle_json)
endif()
whittle_add_library(whittle_static STATIC whittle static ${remote_objects})
whittle_add_library(whittle_shared SHARED whittle shared ${remote_objects})
target_link_libraries(whittle_static PRIVATE ${remote_libraries})
target_link_libraries(whittle_shared PRIVATE ${remote_libraries})

# A project that builds Whittle as a part of itself links these. Its programs find whittle-worker through the run path.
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
whittle_offer(whittle_core core $<IF:$<BOOL:${BUILD_SHARED_LIBS}>,whittle_core_shared,whittle_core_static>)
