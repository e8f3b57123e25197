#pragma once

#include "whittle/compiler.hpp"
#include "whittle/kernel.hpp"

namespace whittle::runtime {

/// Returns the name of the image's one kernel. Throws a usage Error that lists them if it has more or none.
const std::string& only_kernel(const Image& image);

/// Returns the image of `request`, linked by itself if it is relocatable and so cannot be loaded as it is.
Image loadable(const Compiler& compiler, const Request& request, Image image);

}  // namespace whittle::runtime
