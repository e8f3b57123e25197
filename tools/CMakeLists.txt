find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# All of the command-line tool but main, so that the tests, the demo and the benchmark can use its parts.
file(GLOB cli_sources CONFIGURE_DEPENDS whittle/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main.cpp$")
whittle_embed(example_kernels.cpp kernels whittle::cli example_kernels)
add_library(whittle_cli_parts STATIC ${cli_sources} example_kernels.cpp)
target_include_directories(whittle_cli_parts PUBLIC .)
target_link_libraries(whittle_cli_parts PUBLIC whittle whittle_internals nlohmann_json::nlohmann_json)

add_executable(whittle_cli whittle/main.cpp)
set_target_properties(whittle_cli PROPERTIES OUTPUT_NAME whittle)
target_link_libraries(whittle_cli PRIVATE whittle_cli_parts CLI11::CLI11)
