#pragma once

#include <vector>

#include "whittle/context.hpp"

namespace whittle::runtime {

/// What was loaded in the context since watch_modules() and is still there. Empty without that call.
std::vector<LoadedModule> watched_modules(const Context& context);

}  // namespace whittle::runtime
