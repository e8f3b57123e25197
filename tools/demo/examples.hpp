#pragma once

#include <string_view>
#include <vector>

#include "whittle/whittle.hpp"

namespace whittle::demo {

/// A file of kernels/, with a check of its kernel against the same computation on the CPU.
struct Example {
  std::string_view file;
  std::string_view kernel;
  bool (*gives_right_results)(const Kernel& kernel, const Stream& stream);
};

const std::vector<Example>& examples();

}  // namespace whittle::demo
