# Finds a C library that has no CMake package of its own, and defines the target <name>::<name>. If
# <name>_USE_STATIC_LIBS is on, a static library is preferred. The error names the Debian package.
include(FindPackageHandleStandardArgs)

macro(whittle_find_plain_library name header library debian_package)
  find_path(${name}_INCLUDE_DIR ${header})
  if(${name}_USE_STATIC_LIBS)
    find_library(${name}_LIBRARY lib${library}.a)
  endif()
  find_library(${name}_LIBRARY ${library})
  find_package_handle_standard_args(${name} REQUIRED_VARS ${name}_LIBRARY ${name}_INCLUDE_DIR
                                    REASON_FAILURE_MESSAGE "Install ${debian_package}, or its like.")
  if(${name}_FOUND AND NOT TARGET ${name}::${name})
    add_library(${name}::${name} UNKNOWN IMPORTED)
    set_target_properties(${name}::${name} PROPERTIES IMPORTED_LOCATION "${${name}_LIBRARY}"
                                                      INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
  endif()
endmacro()
