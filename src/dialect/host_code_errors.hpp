#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "slice/reach/reach.hpp"
#include "toolkit/nvrtc.hpp"

// NVRTC neither tells host code's errors from device code's, nor refuses device code that uses host code.

namespace whittle::dialect {

/// Says where the errors of a slice for nvcc stand.
struct Blame {
  std::vector<slice::PieceId> host_pieces;  ///< Each of these can be rewritten so that its error goes.
  bool is_users_device_code = false;        ///< Giving up host code would at best hide the error.
};

Blame assign_blame(std::string_view log, const slice::Unit& unit, const slice::Slice& slice,
                   const slice::Policy& policy);

/// Returns an error for each function or variable of the host's that the compiled code needs, or empty text.
std::string errors_for_host_symbols(const toolkit::ProgramOutput& output, const slice::Unit& unit,
                                    const slice::Slice& slice, const slice::Policy& policy);

/// Adds the cause to each error for a name that was left out as host code, or that has no stand-in.
std::string explain_missing_names(std::string_view log, const slice::Unit& unit, const slice::Policy& policy);

/// Returns a warning that names the template kernels of `slice`, whose launches `error` kept from being compiled.
std::string lost_launches_warning(const std::string& source_name, const slice::Unit& unit, const slice::Slice& slice,
                                  std::string_view error);

}  // namespace whittle::dialect
