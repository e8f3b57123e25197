# Defines Hiredis::Hiredis. Releases before 1.0, such as Debian 12's, have no CMake package of their own.
find_path(Hiredis_INCLUDE_DIR hiredis/hiredis.h)
if(Hiredis_USE_STATIC_LIBS)
  find_library(Hiredis_LIBRARY libhiredis.a)
endif()
find_library(Hiredis_LIBRARY hiredis)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Hiredis REQUIRED_VARS Hiredis_LIBRARY Hiredis_INCLUDE_DIR
                                  REASON_FAILURE_MESSAGE "Install libhiredis-dev, or its like.")
if(Hiredis_FOUND AND NOT TARGET Hiredis::Hiredis)
  add_library(Hiredis::Hiredis UNKNOWN IMPORTED)
  set_target_properties(Hiredis::Hiredis PROPERTIES IMPORTED_LOCATION "${Hiredis_LIBRARY}"
                                                    INTERFACE_INCLUDE_DIRECTORIES "${Hiredis_INCLUDE_DIR}")
endif()
