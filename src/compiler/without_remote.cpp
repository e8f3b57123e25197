// whittle::core links this file in place of src/remote.

#include <atomic>

#include "cache/open_stores.hpp"
#include "compiler/connect_to_server.hpp"
#include "support/log.hpp"

namespace whittle {
namespace {

/// The warning does not repeat the address, which may hold a password.
void warn_once_of_ignored_setting() {
  static std::atomic<bool> has_warned = false;
  if (has_warned.exchange(true)) return;
  log_warning(
      "this build has no remote support (whittle::core, or WHITTLE_REMOTE=OFF), so it ignores a server "
      "(WHITTLE_SERVER) and a shared Redis cache (WHITTLE_SHARED_CACHE), and compiles locally");
}

}  // namespace

std::unique_ptr<cache::Store> cache::open_shared_store(const std::string& /*address*/, const CacheOptions& /*options*/,
                                                       Store* /*local*/) {
  warn_once_of_ignored_setting();
  return nullptr;
}

std::unique_ptr<compiler::Executor> compiler::connect_to_server(const std::string& /*address*/,
                                                                const CompilerOptions& /*options*/,
                                                                toolkit::LazyInstallation& /*installation*/) {
  warn_once_of_ignored_setting();
  return nullptr;
}

}  // namespace whittle
