# whittle_add_kernels(<target> <file>... [NAMESPACE <name>] [ARCH <sm_90>] [NVRTC_OPTIONS <option>...])
#
# Runs `whittle-clang bind` on each file with the target's include folders and definitions. For k.cu the target can
# then include "k.cu.hpp". A header is written again when the file, anything that it includes, or the tool changes.
function(whittle_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAMESPACE;ARCH" "NVRTC_OPTIONS")
  if(NOT TARGET whittle::clang)
    message(FATAL_ERROR "whittle_add_kernels needs whittle-clang. Install that package, or build Whittle with "
                        "WHITTLE_BUILD_TOOLS=ON where Clang 22's libraries are.")
  endif()
  list(LENGTH arg_UNPARSED_ARGUMENTS count)
  if(count EQUAL 0 OR (arg_NAMESPACE AND count GREATER 1))
    message(FATAL_ERROR "whittle_add_kernels takes at least one file, and with NAMESPACE just one")
  endif()
  list(TRANSFORM arg_NVRTC_OPTIONS PREPEND "--nvrtc-option=" OUTPUT_VARIABLE flags)
  if(arg_NAMESPACE)
    list(APPEND flags "--namespace=${arg_NAMESPACE}")
  endif()
  if(arg_ARCH)
    list(APPEND flags "--arch=${arg_ARCH}")
  endif()
  set(folders "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(output_folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
  file(MAKE_DIRECTORY "${output_folder}")
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(GET file FILENAME name)
    set(header "${output_folder}/${name}.hpp")
    add_custom_command(
      OUTPUT "${header}"
      COMMAND whittle::clang bind "${file}" -o "${header}" --depfile "${header}.d" ${flags} --
              "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
      DEPENDS "${file}" whittle::clang
      DEPFILE "${header}.d"
      COMMENT "Binding the kernels of ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${header}")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE "${output_folder}")
  get_property(linked TARGET ${target} PROPERTY LINK_LIBRARIES)
  if("whittle::core" IN_LIST linked)
    return()
  endif()
  # This does not use target_link_libraries, whose two signatures cannot be mixed on the caller's target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES whittle::whittle)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:whittle::whittle>")
endfunction()
