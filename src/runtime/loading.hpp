#pragma once

#include "runtime/module_state.hpp"

namespace whittle::runtime {

/// Gives a variable that the code leaves undefined its memory.
struct BoundVariable {
  std::string symbol;
  DeviceMemory memory;
};

/// Loads `code`, which is the image's but for the `bound` variables, as a module that Context::load never hands out.
std::shared_ptr<detail::ModuleState> load_privately(const Context& context, const Image& image, const std::string& code,
                                                    const std::vector<BoundVariable>& bound);

}  // namespace whittle::runtime
