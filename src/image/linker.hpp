#pragma once

#include "toolkit/installation.hpp"
#include "whittle/compiler.hpp"

namespace whittle::image {

/// Links with the nvJitLink that belongs to this NVRTC.
Image link(const LinkRequest& request, const toolkit::Installation& installation);

}  // namespace whittle::image
