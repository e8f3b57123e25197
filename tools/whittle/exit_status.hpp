#pragma once

#include <functional>
#include <string_view>

namespace whittle::cli {

inline constexpr int kDone = 0;
inline constexpr int kSourceFailed = 1;
inline constexpr int kWrongUsage = 2;
inline constexpr int kMachineLacks = 3;

/// The status that `work` returns. If it throws, prints why after `label`, and returns the status for that.
int report_failures(std::string_view label, const std::function<int()>& work);

}  // namespace whittle::cli
