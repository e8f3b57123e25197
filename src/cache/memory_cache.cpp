#include "cache/memory_cache.hpp"

namespace whittle::cache {
namespace {

uint64_t size_of(const Dependencies& dependencies) {
  uint64_t bytes = 0;
  for (const Dependency& file : dependencies.files) bytes += sizeof file + file.path.size();
  return bytes;
}

}  // namespace

Cached<void> MemoryCache::find_any(const Digest& key, const FileCheck& check) {
  Item item;
  {
    const std::lock_guard lock(mutex_);
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return {};
    items_.splice(items_.begin(), items_, found->second);
    item = items_.front();
  }
  if (!checks_files_ || (check.epoch && check.epoch == item.checked_in_epoch)) return item.cached;
  const auto new_stamps = item.cached.dependencies->check(check.paths != nullptr ? *check.paths : *item.paths);
  if (!new_stamps) return {};
  if (!new_stamps->empty() || check.epoch) {
    item.bytes -= size_of(*item.cached.dependencies);
    auto updated = std::make_shared<Dependencies>(*item.cached.dependencies);
    updated->update_stamps(*new_stamps);
    item.cached.dependencies = std::move(updated);
    item.checked_in_epoch = check.epoch;
    insert_any(item);
  }
  return item.cached;
}

void MemoryCache::insert_any(Item item) {
  item.bytes += size_of(*item.cached.dependencies);
  const std::lock_guard lock(mutex_);
  if (const auto old = by_key_.find(item.key); old != by_key_.end()) erase(old->second);
  if (item.bytes > max_bytes_ || max_bytes_ == 0) return;
  while (bytes_ + item.bytes > max_bytes_) erase(std::prev(items_.end()));
  bytes_ += item.bytes;
  items_.push_front(std::move(item));
  by_key_.emplace(items_.front().key, items_.begin());
}

void MemoryCache::erase(std::list<Item>::iterator item) {
  bytes_ -= item->bytes;
  by_key_.erase(item->key);
  items_.erase(item);
}

}  // namespace whittle::cache
