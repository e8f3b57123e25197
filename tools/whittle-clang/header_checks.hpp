#pragma once

#include <string>

#include "compile/job.hpp"

namespace whittle::ahead {

/// Directives that stop a compile whose NVRTC, target or macros would have preprocessed the job's headers otherwise.
std::string header_checks(const compile::Job& job, const toolkit::Nvrtc& nvrtc);

}  // namespace whittle::ahead
