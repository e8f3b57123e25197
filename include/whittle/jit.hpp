#pragma once

#include <map>
#include <string>
#include <vector>

#include "whittle/compiler.hpp"
#include "whittle/kernel.hpp"

namespace whittle {

/// Each field means what Request's of that name does. Fields are only ever added at the end.
struct JitOptions {
  /// If this is empty, the target is that of the current context.
  std::string arch{};
  std::map<std::string, std::string> headers{};
  std::vector<std::string> include_dirs{};
  std::vector<std::string> defines{};
  std::vector<std::string> options{};
};

/// Compiles one kernel of `source` for the current context and loads it. Repeating the call hits the caches.
/// Kernels from separate calls share no variables, as those of a Program do.
Kernel jit(const std::string& source, const std::string& kernel);
Kernel jit(const std::string& source, const std::string& kernel, const JitOptions& options);

/// Returns the Compiler that jit uses, which has the default options.
const Compiler& default_compiler();

}  // namespace whittle
