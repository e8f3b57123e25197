#pragma once

#include <string>
#include <string_view>

#include "slice/reach/policy.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::dialect {

/// Tells whether NVRTC's log complains of host code, a missing header, or a name that nvcc supplies.
bool errors_suggest_nvcc(std::string_view log);

/// Tells whether NVRTC's log complains of host code.
bool complains_of_host_code(std::string_view log);

/// Where an error says that a name is unknown and the name is the host's, this adds that cause to the error.
std::string blame_host_code(std::string_view log, const slice::Unit& unit, const slice::Policy& policy);

}  // namespace whittle::dialect
