#include <fcntl.h>

#include <filesystem>

#include "cache/bundle.hpp"
#include "cache/bundle_import.hpp"
#include "cache/ledger.hpp"
#include "cache/settings.hpp"
#include "support/archive.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/cache.hpp"
#include "whittle/error.hpp"

namespace whittle {
namespace {

using cache::Entry;
using cache::Folder;
using cache::Ledger;
using cache::StoredFile;

template <class Work>
auto reporting_errors(const Work& work) {
  try {
    return work();
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::usage, error.what());
  }
}

}  // namespace

DiskCache::DiskCache(const CacheOptions& options)
    : folder_(cache::folder_for(options)), max_bytes_(cache::disk_bytes_for(options)) {
  if (folder_.empty()) throw Error(ErrorKind::usage, "there is no cache folder; set WHITTLE_CACHE_DIR or HOME");
}

CacheStats DiskCache::stats() const {
  return reporting_errors([this] {
    const Folder folder(folder_);
    CacheStats stats{.folder = folder_, .max_bytes = max_bytes_};
    for (const StoredFile& stored : folder.list()) {
      const std::optional<File> file = File::try_open(folder.entry_path(stored.key), O_RDONLY);
      const auto header = decode<cache::EntryHeader>(file ? file->read(sizeof(cache::EntryHeader)) : "");
      if (header && header->kind == cache::EntryKind::image) ++stats.images;
      if (header && header->kind == cache::EntryKind::index) ++stats.indexes;
      ++stats.files;
      stats.bytes += stored.size;
    }
    return stats;
  });
}

uint64_t DiskCache::clear() const { return prune(0); }

uint64_t DiskCache::prune(uint64_t max_bytes) const {
  return reporting_errors([&]() -> uint64_t {
    const Folder folder(folder_);
    if (!stamp_of(folder.root())) return 0;
    Ledger ledger(folder);
    ledger.rebuild();
    const uint64_t removed = ledger.shrink_to(max_bytes);
    ledger.close();
    return removed;
  });
}

uint64_t DiskCache::verify() const {
  return reporting_errors([this]() -> uint64_t {
    const Folder folder(folder_);
    // Reading everything takes long, so the lock is taken only for what looks damaged.
    std::vector<StoredFile> suspects = folder.list();
    std::erase_if(suspects, [&folder](const StoredFile& file) { return folder.read(file.key, false).has_value(); });
    if (suspects.empty()) return 0;
    Ledger ledger(folder);
    uint64_t removed = 0;
    for (const StoredFile& file : suspects) {
      if (!folder.read(file.key, false) && std::filesystem::remove(folder.entry_path(file.key))) ++removed;
    }
    ledger.rebuild();
    ledger.close();
    return removed;
  });
}

uint64_t DiskCache::export_bundle(const std::string& path) const {
  return reporting_errors([&] {
    const Folder folder(folder_);
    std::vector<Entry> entries;
    for (const StoredFile& file : folder.list()) {
      if (std::optional<Entry> entry = folder.read(file.key, false)) entries.push_back(std::move(*entry));
    }
    write_output(path, cache::write_bundle(entries));
    return entries.size();
  });
}

uint64_t DiskCache::import_bundle(const std::string& path) const {
  const cache::ImportSummary summary =
      reporting_errors([&] { return cache::import_bundle(path, folder_, max_bytes_); });
  if (const std::string notice = summary.revision_notice(); !notice.empty())
    log_warning(concat("in '", path, "', ", notice));
  return summary.files;
}

}  // namespace whittle
