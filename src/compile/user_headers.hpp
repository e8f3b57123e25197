#pragma once

#include <map>
#include <set>
#include <string>

#include "compile/job.hpp"

namespace whittle::compile {

/// The user's own headers that a source may include, found by following its #include lines without preprocessing.
struct UserHeaders {
  std::map<std::string, std::string> texts;                ///< By path.
  std::map<std::string, std::set<std::string>> spellings;  ///< From a name in an #include to the paths it led to.
};

UserHeaders find_user_headers(const Job& job, const toolkit::Installation& installation);

/// The request with its source, its exact header and the user's headers in memory, so that it compiles where those
/// files are not. It has no include folders. `installation` may be empty.
Request pack(Request request, const toolkit::Installation& installation);

/// NVRTC rejects a byte-order mark, so this puts a clean copy of each such header in memory. False if there is none.
bool replace_marked_headers(Job& job, const UserHeaders& headers);

}  // namespace whittle::compile
