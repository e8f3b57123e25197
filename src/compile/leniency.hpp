#pragma once

#include "compile/job.hpp"
#include "compile/user_headers.hpp"
#include "slice/unit.hpp"

// What lets a file that was written for nvcc compile. It is tried only after stock NVRTC is known to reject the file.

namespace whittle::compile {

/// Where the stand-ins are in memory, beside the standard names that lead to them.
inline constexpr std::string_view kStandInFolder = "whittle/";

/// Whether a log of stock NVRTC complains of host code, a missing header, or a name that nvcc supplies.
bool may_be_meant_for_nvcc(std::string_view log);

/// The job with stand-ins for the standard headers that the user has none for, and with its host code left out.
Job make_lenient(Job job, const UserHeaders& user_headers);

/// Adds to each error about an unknown name that the name is the host's, where it is.
std::string blame_host_code(std::string_view log, const Job& job, const slice::Unit& unit);

}  // namespace whittle::compile
