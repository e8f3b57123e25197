#include <nlohmann/json.hpp>

#include "cache/bundle_import.hpp"
#include "cache/settings.hpp"
#include "commands.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/cache.hpp"

namespace whittle::cli {
namespace {

std::string mebibytes(uint64_t bytes) { return fixed(static_cast<double>(bytes) / (1U << 20U), 1) + " MiB"; }

void print_stats(const CacheStats& stats, bool json) {
  if (json) {
    print_json({{"folder", stats.folder},
                {"images", stats.images},
                {"indexes", stats.indexes},
                {"files", stats.files},
                {"bytes", stats.bytes},
                {"max_bytes", stats.max_bytes}});
    return;
  }
  print(table({{"folder", stats.folder},
               {"images", concat(stats.images)},
               {"header indexes", concat(stats.indexes)},
               {"files", concat(stats.files)},
               {"size", concat(mebibytes(stats.bytes), " of ", mebibytes(stats.max_bytes))}},
              2));
}

void import_bundle(const CacheCommand& command) {
  const cache::ImportSummary summary =
      cache::import_bundle(command.bundle, cache::folder_for({}), cache::disk_bytes_for({}));
  if (command.json) {
    print_json({{"imported", summary.files},
                {"images", summary.images},
                {"earlier_revision", summary.earlier_images},
                {"later_revision", summary.later_images}});
    return;
  }
  print(concat("imported ", summary.files, " file(s)\n"));
  if (const std::string notice = summary.revision_notice(); !notice.empty()) print(notice + "\n");
}

}  // namespace

int run(const CacheCommand& command) {
  const DiskCache cache;
  const auto report = [&command](const char* key, uint64_t count, std::string_view noun) {
    print(command.json ? to_text({{key, count}}) : concat(key, " ", count, " ", noun, "\n"));
  };
  if (command.action == "stats") print_stats(cache.stats(), command.json);
  if (command.action == "clear") report("removed", cache.clear(), "file(s)");
  if (command.action == "verify") report("removed", cache.verify(), "damaged file(s)");
  if (command.action == "export") report("exported", cache.export_bundle(command.bundle), "file(s)");
  if (command.action == "import") import_bundle(command);
  if (command.action == "prune") {
    const uint64_t size =
        command.max_size.empty() ? cache::disk_bytes_for({}) : cache::parse_size(command.max_size, "--max-size");
    report("removed", cache.prune(size), "file(s)");
  }
  return kDone;
}

}  // namespace whittle::cli
