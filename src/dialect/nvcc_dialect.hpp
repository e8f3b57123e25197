#pragma once

#include "dialect/host_compiler.hpp"
#include "headers/translation_unit.hpp"
#include "toolkit/installation.hpp"

namespace whittle::dialect {

/// Makes NVRTC accept host code and read GCC's syntax. One of use_host_headers and use_stand_ins must follow.
void use_nvcc_dialect(headers::TranslationUnit& input, const toolkit::Installation& installation);

/// Gives the source the host's standard headers and predefined macros, and whatever nvcc includes before any file.
void use_host_headers(headers::TranslationUnit& input, const HostCompiler& compiler);

}  // namespace whittle::dialect
