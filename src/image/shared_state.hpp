#pragma once

#include <string_view>

#include "image/image_data.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::image {

/// Finds what the kernels that the PTX defines can reach. `unit` may be null, and then constants count as variables.
detail::SharedState find_shared_state(std::string_view ptx, const slice::Unit* unit);

}  // namespace whittle::image
