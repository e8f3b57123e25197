add_library(whittle-nvrtc SHARED exports.cpp lookup.cpp program.cpp real_library.cpp)
set_target_properties(whittle-nvrtc PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                                               LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(SOURCE exports.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON) # It must not see nvrtc.h.
set_property(SOURCE lookup.cpp PROPERTY COMPILE_OPTIONS -O2 -foptimize-sibling-calls -fno-sanitize=all)
# Where it can, it brings its own libstdc++: preloaded, the system's would displace a newer one of the program's.
target_link_libraries(whittle-nvrtc PRIVATE whittle_static whittle_internals whittle_quick_start)
target_link_options(whittle-nvrtc PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--wrap=dlsym
                    LINKER:-z,nodelete)
