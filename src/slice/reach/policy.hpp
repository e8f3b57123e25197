#pragma once

namespace whittle::slice {

/// Holds what the compile's options say about which unused declarations still make code.
struct Policy {
  bool emits_external_functions = false;  ///< This is set by -rdc, LTO and -G.
  bool device_is_default = false;         ///< Declarations without an execution space are the device's.
  bool only_named_kernels = false;        ///< Kernels that no name expression reaches are left out.
  bool omits_host_code = false;           ///< What only the host could run is left out, even from the main file.
};

}  // namespace whittle::slice
