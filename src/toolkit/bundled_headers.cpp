#include "toolkit/bundled_headers.hpp"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "support/file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "toolkit/nvrtc.hpp"
#include "whittle/error.hpp"

namespace whittle::toolkit {
namespace {

/// The name of the built-ins library tells the release, so that NVRTC need not be loaded for a hit.
std::pair<int, int> release_of(const Installation& installation) {
  const std::string_view version = after(name_of(installation.builtins), ".so.");
  return {parse_number<int>(before(version, ".")).value_or(0),
          parse_number<int>(before(after(version, "."), ".")).value_or(0)};
}

}  // namespace

void install_bundled_headers(const Installation& installation, const std::string& folder) {
  const auto [major, minor] = release_of(installation);
  const std::optional<File> mark = File::try_open(path_in(folder, kBundledHeadersMark), O_RDONLY);
  if (mark && contains(mark->read(), concat("cuda_major=", major, "\ncuda_minor=", minor, "\n"))) return;
  Nvrtc::load(installation).install_bundled_headers(folder);
}

void add_bundled_headers(Installation& installation) {
  if (release_of(installation) < std::pair(13, 3)) return;
  std::vector<std::string>& folders = installation.include_dirs;
  const auto has = [&folders](std::string_view mark) {
    return std::ranges::any_of(folders,
                               [mark](const std::string& f) { return stamp_of(path_in(f, mark)).has_value(); });
  };
  const bool has_toolkit = has("cuda_runtime.h");
  const bool has_cccl = has("cuda/std");
  if (has_toolkit && has_cccl) return;
  try {
    const std::string cache = std::filesystem::absolute(default_cache_folder());
    make_private_folders(cache);
    require_private_folder(cache);
    const std::string folder = path_in(cache, "headers-" + installation.identity.hex().substr(0, 16));
    install_bundled_headers(installation, folder);
    if (!has_toolkit) folders.push_back(folder);
    if (!has_cccl) folders.push_back(path_in(folder, "cccl"));
  } catch (const std::runtime_error& error) {
    log_warning(concat("NVRTC's own headers cannot be used: ", error.what(),
                       "; set WHITTLE_CACHE_DIR to a folder of your own"));
  }
}

}  // namespace whittle::toolkit
