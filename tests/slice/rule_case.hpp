#pragma once

#include "helpers.hpp"
#include "slice/reach/small_headers.hpp"

namespace whittle::testing {

/// A header, and the statements of a kernel that includes it. Wherever C++ allows it, a wrong slice would still
/// compile, so equal code shows what stays. Whatever holds the word `gone` must be missing from the slice.
struct RuleCase {
  const char* name;
  const char* header;
  const char* statements;
  const char* options = "-std=c++17";  ///< Spaces separate these.
};

class Rules : public ::testing::TestWithParam<RuleCase> {};

/// Returns the header with enough unused text to count as a library, of which the slicer keeps less.
inline std::string as_library(std::string_view header) {
  return concat(header, "\n__device__ inline void padding() {", std::string(slice::kMaxSmallHeaderTokens, ';'), "}\n");
}

/// In the header, D stands for `__device__ inline`.
inline Request request_over(std::string_view header, std::string_view statements) {
  Request request =
      ptx_request(concat("#include \"rule.h\"\nextern \"C\" __global__ void probe(int* out) { ", statements, " }\n"));
  request.headers["rule.h"] = concat("#define D __device__ inline\n", header, "\n");
  return request;
}

inline const auto kByRuleName = [](const auto& test) { return test.param.name; };

}  // namespace whittle::testing
