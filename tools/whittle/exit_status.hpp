#pragma once

#include <functional>
#include <string_view>

namespace whittle::cli {

inline constexpr int kDone = 0;
inline constexpr int kSourceFailed = 1;
inline constexpr int kWrongUsage = 2;
inline constexpr int kMachineLacks = 3;

/// Returns the status that `work` returns. If it throws, this prints the cause after `label`, and returns a status for
/// it.
int report_failures(std::string_view label, const std::function<int()>& work);

}  // namespace whittle::cli
