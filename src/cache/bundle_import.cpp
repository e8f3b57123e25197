#include "cache/bundle_import.hpp"

#include <ranges>

#include "cache/bundle.hpp"
#include "cache/ledger.hpp"
#include "cache/manifest.hpp"
#include "cache/revision.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::cache {
namespace {

/// The folder may already have variants under the manifest's key, and must not lose them.
Entry merged_manifest(const Entry& incoming, const Folder& folder) {
  Manifest merged = Manifest::from(folder.read(incoming.key(), false));
  const Manifest added = Manifest::from(incoming);
  for (const Variant& variant : std::views::reverse(added.variants)) merged.add(variant);
  return merged.to_entry(incoming.key());
}

ImportSummary summarise(const std::vector<Entry>& entries) {
  ImportSummary summary{.files = entries.size()};
  for (const Entry& entry : entries) {
    if (entry.kind() != EntryKind::image) continue;
    ++summary.images;
    if (revision_of(entry.payload()) < kResultRevision) ++summary.earlier_images;
    if (revision_of(entry.payload()) > kResultRevision) ++summary.later_images;
  }
  return summary;
}

}  // namespace

std::string ImportSummary::revision_notice() const {
  std::vector<std::string> counts;
  if (earlier_images != 0) counts.push_back(concat(earlier_images, " image(s) are of an earlier revision"));
  if (later_images != 0) counts.push_back(concat(later_images, " image(s) are of a later revision"));
  return counts.empty() ? "" : join(counts, ", ") + " and will be compiled again";
}

ImportSummary import_bundle(const std::string& bundle, const std::string& folder, uint64_t max_bytes) {
  const std::vector<Entry> entries = read_bundle(bundle);
  uint64_t bytes = 0;
  for (const Entry& entry : entries) bytes += Folder::size_on_disk(entry.bytes().size());
  if (bytes > max_bytes) {
    throw Error(ErrorKind::usage, concat("'", bundle, "' needs ", bytes, " bytes and the cache is capped at ",
                                         max_bytes, "; raise WHITTLE_CACHE_SIZE"));
  }
  const Folder layout(folder);
  for (const Entry& entry : entries) {
    Ledger ledger(layout);  // It is locked for one entry at a time, so that compiles can store meanwhile.
    ledger.put(entry.kind() == EntryKind::manifest ? merged_manifest(entry, layout) : entry, max_bytes);
    ledger.close();
  }
  return summarise(entries);
}

}  // namespace whittle::cache
