#pragma once

#include <optional>
#include <string>
#include <vector>

#include "whittle/request.hpp"

namespace whittle::ahead {

/// Where the flags for a file come from, and what the command line adds to them.
struct FlagSources {
  std::optional<std::vector<std::string>> after_dashes;
  std::string build_folder;  ///< Holds compile_commands.json. Empty: the nearest one above the file, if any.
  std::string arch;
  std::vector<std::string> nvrtc_options;
};

/// How one file is compiled, in the terms of both compilers. Its paths are absolute.
struct Invocation {
  Request request;
  std::vector<std::string> clang_flags;
};

/// Throws a usage Error.
Invocation invocation_for(const std::string& file, const FlagSources& sources);

}  // namespace whittle::ahead
