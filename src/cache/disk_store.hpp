#pragma once

#include "cache/folder.hpp"
#include "cache/range_lock.hpp"
#include "cache/store.hpp"

namespace whittle::cache {

/// The user's own cache folder.
class DiskStore final : public Store {
 public:
  /// Throws std::system_error if the folder is not private. It is created by the first write.
  DiskStore(const std::string& path, uint64_t max_bytes);

  std::optional<Entry> get(const Digest& key) override { return folder_.read(key, true); }
  void put(const Entry& entry) override;
  CacheOutcome outcome() const override { return CacheOutcome::disk; }
  /// The right to build `key`, or nothing after `patience`.
  std::optional<RangeLock> claim(const Digest& key, std::chrono::milliseconds patience) const;

 private:
  Folder folder_;
  uint64_t max_bytes_;
};

/// A cache folder that somebody else filled. Naming it is what makes it trusted.
class ReadOnlyStore final : public Store {
 public:
  explicit ReadOnlyStore(const std::string& path) : folder_(path) {}

  std::optional<Entry> get(const Digest& key) override { return folder_.read(key, false); }
  void put(const Entry& /*entry*/) override {}
  CacheOutcome outcome() const override { return CacheOutcome::disk; }

 private:
  Folder folder_;
};

}  // namespace whittle::cache
