#pragma once

#include <memory>
#include <vector>

#include "cache/store.hpp"
#include "whittle/cache.hpp"

namespace whittle::cache {

struct Stores {
  std::vector<std::unique_ptr<Store>> in_search_order;
  Store* own_folder = nullptr;  ///< This is the user's disk cache, if there is one.
  std::string disk_problem;     ///< This says why there is none, if the options ask for one.
};

/// Opens the stores that the options and the environment name. Throws a usage Error for a malformed setting.
Stores open_stores(const CacheOptions& options);

/// Opens the store that machines share. It notes outages in `local`, which may be null.
/// remote/redis_store.cpp defines this function. In whittle::core, compiler/without_remote.cpp does, and returns null.
std::unique_ptr<Store> open_shared_store(const std::string& address, const CacheOptions& options, Store* local);

}  // namespace whittle::cache
