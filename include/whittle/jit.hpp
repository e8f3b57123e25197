#pragma once

#include <string>

#include "whittle/compiler.hpp"
#include "whittle/kernel.hpp"

namespace whittle {

/// Compiles one kernel of `source` for the current context and loads it. Repeating the call hits the caches.
Kernel jit(const std::string& source, const std::string& kernel);

/// Returns the Compiler that jit uses, which has the default options.
const Compiler& default_compiler();

}  // namespace whittle
