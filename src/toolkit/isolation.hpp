#pragma once

#include <functional>

namespace whittle::toolkit {

/// Runs `work` on a deep stack and in the "C" locale, then restores the process's locale.
/// NVRTC recurses deeply, and releases up to 12.6 call setlocale.
void run_isolated(const std::function<void()>& work);

}  // namespace whittle::toolkit
