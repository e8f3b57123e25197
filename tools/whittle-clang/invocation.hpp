#pragma once

#include <optional>
#include <string>
#include <vector>

#include "whittle/request.hpp"

namespace whittle::clang_tool {

/// Says where the flags for a file come from, and what the command line adds to them.
struct FlagSources {
  std::optional<std::vector<std::string>> after_dashes;
  /// This holds compile_commands.json. If it is empty, the nearest one above the file is used.
  std::string build_folder;
  std::string arch;
  std::vector<std::string> nvrtc_options;
};

/// Says how one file is compiled, in the terms of both compilers. Its paths are absolute.
struct Invocation {
  Request request;
  std::vector<std::string> clang_flags;
};

/// Throws a usage Error.
Invocation invocation_for(const std::string& file, const FlagSources& sources);

}  // namespace whittle::clang_tool
