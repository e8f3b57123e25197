#include "workers/worker_cache.hpp"

#include <algorithm>

namespace whittle::workers {

using cache::Entry;
using cache::EntryKind;

Digest WorkerCache::stored(const Digest& key) const {
  return compartment_ ? Hasher().add("compartment").add(*compartment_).add(key).finish() : key;
}

// An entry holds its own key. So in a compartment it is stored whole, as the payload of one that has the stored key.

std::string WorkerCache::find_entry(const Digest& key) {
  const std::optional<Entry> entry = cache_.find_entry(stored(key));
  if (!entry) return {};
  return compartment_ ? std::string(entry->payload()) : entry->bytes();
}

bool WorkerCache::insert_entry(std::string bytes) {
  const std::optional<Entry> entry = Entry::parse(std::move(bytes), cache::Check::quick);
  constexpr std::array kAllowed{EntryKind::manifest, EntryKind::index, EntryKind::note};
  if (!entry || std::ranges::count(kAllowed, entry->kind()) == 0) return false;
  const EntryKind outer_kind = entry->kind() == EntryKind::index ? EntryKind::index : EntryKind::note;
  cache_.insert_entry(compartment_ ? Entry(outer_kind, stored(entry->key()), entry->bytes()) : *entry);
  return true;
}

cache::Claim WorkerCache::try_claim(const Digest& key) {
  return cache_.claim(stored(key), cache::Scope::process, {}, [](cache::Scope /*scope*/) { return false; });
}

}  // namespace whittle::workers
