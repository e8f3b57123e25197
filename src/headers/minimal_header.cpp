#include "headers/minimal_header.hpp"

#include "headers/embedded.hpp"
#include "headers/preprocessor.hpp"
#include "support/text.hpp"
#include "whittle/toolkit.hpp"

namespace whittle {

std::string minimal_header() { return std::string(headers::embedded_headers().at("intrinsics.h")); }

void headers::use_minimal_header(TranslationUnit& input) {
  const std::string name = concat(kOwnHeaderFolder, "intrinsics.h");
  input.headers.emplace(name, minimal_header());
  input.options.macros.emplace_back(kSkipBuiltinHeader);
  input.options.pre_includes.emplace(input.options.pre_includes.begin(), name);
}

}  // namespace whittle
