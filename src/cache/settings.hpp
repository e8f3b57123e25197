#pragma once

#include <string>
#include <vector>

#include "whittle/cache.hpp"

// These functions give the settings of CacheOptions, with their defaults filled in from the environment.

namespace whittle::cache {

/// Returns empty text if the user has no home.
std::string folder_for(const CacheOptions& options);
uint64_t disk_bytes_for(const CacheOptions& options);
std::vector<std::string> read_only_folders_for(const CacheOptions& options);
/// Returns empty text if there is no shared cache.
std::string shared_address_for(const CacheOptions& options);

/// Reads a size such as "4096", "500M" or "2GiB", in powers of 1024. Throws a usage Error that names `origin`.
uint64_t parse_size(std::string_view text, std::string_view origin);

}  // namespace whittle::cache
