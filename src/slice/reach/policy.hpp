#pragma once

#include <cstdint>

namespace whittle::slice {

/// Says what becomes of the host code in a file for nvcc. Each choice asks less of NVRTC than the one before.
enum class HostCode : uint8_t {
  absent,    ///< The file is for NVRTC, so it has none.
  launches,  ///< The code that may launch a template kernel is compiled, so that it instantiates the kernel.
  declared,  ///< Its functions keep their heads, for overload resolution and for decltype.
  omitted,   ///< It is left out.
};

/// Holds what the compile's options say about which unused declarations still make code.
struct Policy {
  bool emits_external_functions = false;  ///< This is set by -rdc, LTO and -G.
  bool device_is_default = false;         ///< Declarations without an execution space are the device's.
  bool only_named_kernels = false;        ///< Kernels that no name expression reaches are left out.
  HostCode host_code = HostCode::absent;
  bool has_stand_ins = false;        ///< Most of the standard library is missing.
  bool keeps_own_text = false;       ///< The source and small headers stay whole, so that all their errors are seen.
  bool keeps_users_headers = false;  ///< The same holds for the user's headers, however large.

  bool is_for_nvcc() const { return host_code != HostCode::absent; }
};

}  // namespace whittle::slice
