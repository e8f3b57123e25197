add_executable(whittle-worker main.cpp file_guard.cpp landlock.cpp ../whittle/allocator.cpp)
target_include_directories(whittle-worker PRIVATE ..)
target_link_libraries(whittle-worker PRIVATE whittle_core_static whittle_internals whittle_quick_start)
target_link_options(whittle-worker PRIVATE "LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list")
# file_guard.cpp defines functions of the C library, so it must be compiled by itself.
set_property(TARGET whittle-worker PROPERTY UNITY_BUILD OFF)
set_property(TARGET whittle-worker PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
