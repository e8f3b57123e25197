#pragma once

#include "host_types.hpp"
#include "program_scan.hpp"

namespace whittle::clang_tool {

/// The code that binds a program's kernels, for the inline namespace `bound`.
struct Launchers {
  std::string functions;
  std::string signatures;  ///< These are the functions without bodies, which need none of Whittle's headers.
  /// These kernels are compiled together. They are named as the device source spells them.
  std::vector<std::string> names;
  /// These are the same names, as C++ expressions that give the launchers' spelling.
  std::vector<std::string> name_code;
  std::string host_assertions;
  std::string device_assertions;
  std::vector<std::string> warnings;
};

/// The functions count on `whittle_source()` and on `whittle_spell<Arguments...>()`.
Launchers write_launchers(const ProgramScan& scan, HostTypes& types, clang::ASTContext& context);

}  // namespace whittle::clang_tool
