# Defines Nettle::Nettle, since Nettle has no CMake package of its own.
find_path(Nettle_INCLUDE_DIR nettle/sha2.h)
if(Nettle_USE_STATIC_LIBS)
  find_library(Nettle_LIBRARY libnettle.a)
endif()
find_library(Nettle_LIBRARY nettle)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Nettle REQUIRED_VARS Nettle_LIBRARY Nettle_INCLUDE_DIR
                                  REASON_FAILURE_MESSAGE "Install nettle-dev, or its like.")
if(Nettle_FOUND AND NOT TARGET Nettle::Nettle)
  add_library(Nettle::Nettle UNKNOWN IMPORTED)
  set_target_properties(Nettle::Nettle PROPERTIES IMPORTED_LOCATION "${Nettle_LIBRARY}"
                                                  INTERFACE_INCLUDE_DIRECTORIES "${Nettle_INCLUDE_DIR}")
endif()
