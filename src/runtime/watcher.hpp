#pragma once

#include <vector>

#include "whittle/context.hpp"

namespace whittle::runtime {

/// Lists the modules that were loaded in the context since watch_modules() was called, and are still there.
std::vector<LoadedModule> watched_modules(const Context& context);

}  // namespace whittle::runtime
