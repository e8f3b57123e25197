#include "cache/settings.hpp"

#include <cmath>

#include "support/file.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::cache {

std::string folder_for(const CacheOptions& options) {
  return options.folder.empty() ? default_cache_folder() : options.folder;
}

uint64_t disk_bytes_for(const CacheOptions& options) {
  if (options.disk_bytes != 0) return options.disk_bytes;
  const std::string_view size = environment("WHITTLE_CACHE_SIZE");
  return size.empty() ? uint64_t{2} << 30U : parse_size(size, "WHITTLE_CACHE_SIZE");
}

std::vector<std::string> read_only_folders_for(const CacheOptions& options) {
  std::vector<std::string> folders = options.read_only_folders;
  if (!folders.empty()) return folders;
  for (const std::string_view folder : split(environment("WHITTLE_CACHE_READ_ONLY"), ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

std::string shared_address_for(const CacheOptions& options) { return setting(options.shared, "WHITTLE_SHARED_CACHE"); }

uint64_t parse_size(std::string_view text, std::string_view origin) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  std::string_view unit = trim(text.substr(digits.size()));
  const size_t prefix = unit.empty() ? std::string_view::npos : std::string_view("KkMmGgTt").find(unit[0]);
  if (prefix != std::string_view::npos) unit.remove_prefix(unit.substr(1) == "iB" ? 2 : 1);
  const int exponent = prefix == std::string_view::npos ? 0 : 10 * static_cast<int>(prefix / 2 + 1);
  const double bytes = std::ldexp(parse_number<double>(digits).value_or(-1), exponent);
  const bool has_unknown_unit = !unit.empty() && unit != "B";
  if (bytes < 0 || bytes > 0x1p62 || has_unknown_unit) {
    throw Error(ErrorKind::usage, concat(origin, " is '", text, "'; write a size like 500M or 2G"));
  }
  return static_cast<uint64_t>(bytes);
}

}  // namespace whittle::cache
