find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB python_sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(whittle_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${python_sources})
get_target_property(nanobind_library whittle_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind_library} PRIVATE -w) # Whittle's warnings are not for nanobind's own sources.
set_target_properties(whittle_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(whittle_python PRIVATE whittle_cli_parts whittle_quick_start)
# The module shares its process with frameworks that bring other builds of the same libraries, so it exports none of them.
target_link_options(whittle_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(whittle_python whittle_cli)

if(SKBUILD)
  # All four lie in one folder, which is where each looks first for the others.
  install(TARGETS whittle_python whittle_cli whittle-worker whittle-nvrtc DESTINATION whittle)
endif()
