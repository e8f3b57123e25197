#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/kernel_list.hpp"
#include "headers/translation_unit.hpp"
#include "whittle/request.hpp"

namespace whittle::compiler {

/// Says what to try next, for the errors that people meet most.
std::vector<std::string> hints_for(std::string_view log, const headers::TranslationUnit& input, HeaderMode header_mode,
                                   const std::vector<DeclaredKernel>& kernels);

/// Says how to ask for an instantiation of a template kernel.
std::string instantiation_hint(const std::string& kernel);

}  // namespace whittle::compiler
