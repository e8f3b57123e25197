#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cache/cache.hpp"

namespace whittle::dialect {

inline constexpr const char* kHostCompilerVariable = "WHITTLE_HOST_COMPILER";

/// Holds what nvcc takes from the host's GCC for device code.
struct HostCompiler {
  std::vector<std::string> include_dirs;
  std::string macros;  ///< These are the #define lines of its predefined macros.

  friend void fields(auto& archive, HostCompiler& c) { archive(c.include_dirs, c.macros); }
};

/// Returns the program that WHITTLE_HOST_COMPILER names, or else the `g++` on the PATH, or else empty text.
std::string host_compiler_path();

/// Asks that program, and remembers the answer in the cache.
/// `standard` is such as "c++20", or empty for nvcc's default. Returns nothing if there is no GCC, or if the variable
/// is "none". Throws an environment Error if the variable names anything else that does not serve.
std::optional<HostCompiler> find_host_compiler(const std::string& standard, cache::Cache& cache);

}  // namespace whittle::dialect
