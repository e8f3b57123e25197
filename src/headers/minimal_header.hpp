#pragma once

#include "headers/translation_unit.hpp"

namespace whittle::headers {

/// Puts Whittle's small intrinsics.h in place of NVRTC's built-in header.
void use_minimal_header(TranslationUnit& input);

}  // namespace whittle::headers
