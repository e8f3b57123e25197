#include "cache/open_stores.hpp"

#include <filesystem>

#include "cache/disk_store.hpp"
#include "cache/settings.hpp"

namespace whittle::cache {
namespace {

void add_own_folder(const CacheOptions& options, Stores& stores) {
  const std::string folder = folder_for(options);
  if (folder.empty()) {
    stores.disk_problem = "HOME is not set";
    return;
  }
  try {
    // The path is absolute, so that the cache stays put when the program changes its working folder.
    auto disk = std::make_unique<DiskStore>(std::filesystem::absolute(folder), disk_bytes_for(options));
    stores.own_folder = stores.in_search_order.emplace_back(std::move(disk)).get();
  } catch (const std::system_error& error) {
    stores.disk_problem = error.what();
  }
}

}  // namespace

Stores open_stores(const CacheOptions& options) {
  Stores stores;
  if (options.use_disk) {
    add_own_folder(options, stores);
    for (const std::string& folder : read_only_folders_for(options))
      stores.in_search_order.push_back(std::make_unique<ReadOnlyStore>(folder));
  }
  if (const std::string address = shared_address_for(options); !address.empty()) {
    if (std::unique_ptr<Store> shared = open_shared_store(address, options, stores.own_folder))
      stores.in_search_order.push_back(std::move(shared));
  }
  return stores;
}

}  // namespace whittle::cache
