#pragma once

#include <string>
#include <string_view>

#include "slice/reach/reach.hpp"

namespace whittle::compiler {

/// Where other kernels are left out, NVRTC warns that nothing uses what only they did. This returns the slice's log
/// without those warnings.
std::string without_false_unused_warnings(std::string_view log, const slice::Unit& unit, const slice::Slice& slice);

}  // namespace whittle::compiler
