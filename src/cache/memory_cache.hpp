#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "cache/dependencies.hpp"

namespace whittle::cache {

/// A decoded result with what it depends on.
template <class Value>
struct Cached {
  std::shared_ptr<const Value> value;
  std::shared_ptr<const Dependencies> dependencies;

  explicit operator bool() const { return value != nullptr; }
};

/// Says how a hit's dependencies are checked.
struct FileCheck {
  const SourcePaths* paths = nullptr;  ///< By default, they are the paths that the value was inserted with.
  /// The caller knows that no file changes while this number stays, so a value is checked once for each number.
  std::optional<uint64_t> epoch{};
};

/// Holds decoded results by key. At its cap in bytes, it evicts the least recently used. Any thread may use it.
class MemoryCache {
 public:
  MemoryCache(uint64_t max_bytes, bool checks_files) : max_bytes_(max_bytes), checks_files_(checks_files) {}

  /// The caller's keys keep values of different types apart.
  template <class Value>
  Cached<Value> find(const Digest& key, const FileCheck& check = {}) {
    Cached<void> found = find_any(key, check);
    return {std::static_pointer_cast<const Value>(std::move(found.value)), std::move(found.dependencies)};
  }
  template <class Value>
  void insert(const Digest& key, const Cached<Value>& cached, const SourcePaths& paths, uint64_t bytes) {
    insert_any({key,
                {cached.value, cached.dependencies},
                std::make_shared<SourcePaths>(paths),
                bytes + (paths.sent ? paths.sent->bytes() : 0)});
  }

 private:
  struct Item {
    Digest key;
    Cached<void> cached;
    std::shared_ptr<const SourcePaths> paths;
    uint64_t bytes = 0;
    std::optional<uint64_t> checked_in_epoch{};
  };

  Cached<void> find_any(const Digest& key, const FileCheck& check);
  void insert_any(Item item);
  void erase(std::list<Item>::iterator item);

  const uint64_t max_bytes_;
  const bool checks_files_;
  std::mutex mutex_;
  std::list<Item> items_;  ///< The most recently used item comes first.
  std::unordered_map<Digest, std::list<Item>::iterator, DigestHash> by_key_;
  uint64_t bytes_ = 0;
};

}  // namespace whittle::cache
