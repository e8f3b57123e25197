#pragma once

#include "support/digest.hpp"
#include "whittle/image.hpp"

namespace whittle::tuner {

/// Hashes what an image does. Names are left out of a cubin, since every template argument changes the kernel's symbol,
/// even one that changes nothing else.
Digest code_identity(const Image& image);

}  // namespace whittle::tuner
