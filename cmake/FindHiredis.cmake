# Defines Hiredis::Hiredis. Releases before 1.0, such as Debian 12's, have no CMake package of their own.
include("${CMAKE_CURRENT_LIST_DIR}/PlainLibrary.cmake")
whittle_find_plain_library(Hiredis hiredis/hiredis.h hiredis libhiredis-dev)
