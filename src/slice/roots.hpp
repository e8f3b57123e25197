#pragma once

#include <vector>

#include "slice/rule.hpp"
#include "slice/unit.hpp"

namespace whittle::slice {

/// What the compile's options say about which unused declarations still make code.
struct Policy {
  bool emits_external_functions = false;  ///< -rdc, LTO or -G.
  bool device_is_default = false;         ///< Declarations without an execution space are the device's.
  bool only_named_kernels = false;        ///< Kernels that no name expression reaches are left out.
  bool omits_host_code = false;           ///< What only the host could run is no root, even in the main file.
};

/// For each piece, the rule that makes it a root, or Rule::dropped.
std::vector<Rule> find_roots(const Unit& unit, const Policy& policy);

/// A function or a variable that only the host can use.
bool is_host_code(const Piece& piece, const Policy& policy);

}  // namespace whittle::slice
