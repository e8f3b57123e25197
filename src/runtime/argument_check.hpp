#pragma once

#include <span>
#include <string>
#include <vector>

#include "whittle/launch.hpp"

namespace whittle::runtime {

/// Returns text such as "saxpy(float a, float* y)". A parameter of unknown type is described, as in "4-byte float".
std::string format_signature(const std::string& kernel, const std::vector<Parameter>& parameters);

/// Throws a usage Error that names the first parameter whose argument is missing, or of another size or kind.
void check_arguments(const std::string& kernel, const std::vector<Parameter>& parameters,
                     std::span<const Argument> arguments);

}  // namespace whittle::runtime
