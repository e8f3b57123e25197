#pragma once

#include <string>

#include "headers/translation_unit.hpp"

namespace whittle::clang_tool {

/// Returns directives that stop a compile whose NVRTC, target or macros would have preprocessed the input's headers
/// differently.
std::string header_checks(const headers::TranslationUnit& input, const toolkit::Nvrtc& nvrtc);

}  // namespace whittle::clang_tool
