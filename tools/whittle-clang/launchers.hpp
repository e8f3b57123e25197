#pragma once

#include "host_types.hpp"
#include "program_scan.hpp"

namespace whittle::ahead {

/// The code that binds a program's kernels, for the inline namespace `bound`.
struct Launchers {
  std::string functions;
  std::string signatures;              ///< The same without bodies, which need none of Whittle's headers.
  std::vector<std::string> names;      ///< Of the kernels to compile together, as the device source spells them.
  std::vector<std::string> name_code;  ///< The same, as C++ expressions that give the launchers' spelling.
  std::string host_assertions;
  std::string device_assertions;
  std::vector<std::string> warnings;
};

/// The functions count on `whittle_source()` and on `whittle_spell<Arguments...>()`.
Launchers write_launchers(const ProgramScan& scan, HostTypes& types, clang::ASTContext& context);

}  // namespace whittle::ahead
