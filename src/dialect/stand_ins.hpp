#pragma once

#include "headers/translation_unit.hpp"
#include "headers/user_headers.hpp"

// This folder makes a file that was written for nvcc compile. The plan tries nvcc's dialect only after stock NVRTC is
// known to reject the file, so it never changes the code of a source that stock NVRTC accepts.

namespace whittle::dialect {

/// Adds stand-ins for the standard headers that the user has none for, and has the slicer leave host code out.
void use_nvcc_dialect(headers::TranslationUnit& input, const headers::UserHeaders& user_headers);

/// Tells whether nvcc makes the name available to a file that includes nothing.
bool is_declared_implicitly(std::string_view name);

}  // namespace whittle::dialect
