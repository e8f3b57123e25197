#pragma once

#include <string>
#include <string_view>

#include "slice/reach/reach.hpp"

namespace whittle::compiler {

/// NVRTC calls a helper unused if only kernels that the slice left out use it. This returns the slice's log without
/// those warnings.
std::string without_false_unused_warnings(std::string_view log, const slice::Unit& unit, const slice::Slice& slice);

}  // namespace whittle::compiler
