#pragma once

#include <memory>

#include "compiler/executor.hpp"
#include "whittle/compiler.hpp"

namespace whittle::compiler {

/// Returns the executor that has the server at `address` compile. Throws a usage Error for a malformed address or
/// token. remote/server_executor.cpp defines this function. In whittle::core, without_remote.cpp does, and returns
/// null.
std::unique_ptr<Executor> connect_to_server(const std::string& address, const CompilerOptions& options,
                                            toolkit::LazyInstallation& installation);

}  // namespace whittle::compiler
