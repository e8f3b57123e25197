#include "toolkit/developer_tool.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace whittle::toolkit {

bool is_under_developer_tool() {
  constexpr std::array kSetByTools{"NV_SANITIZER_INJECTION_TRANSPORT_TYPE", "NV_NSIGHT_INJECTION_TRANSPORT_TYPE",
                                   "NV_COMPUTE_PROFILER_PERFWORKS_DIR", "CUDA_INJECTION64_PATH"};
  return std::ranges::any_of(kSetByTools, [](const char* name) { return !environment(name).empty(); });
}

}  // namespace whittle::toolkit
