#pragma once

#include "cache/folder.hpp"
#include "cache/store.hpp"

namespace whittle::cache {

/// The user's own cache folder.
class DiskStore final : public Store {
 public:
  /// Throws std::system_error if the folder is not private. The first write creates it.
  DiskStore(const std::string& path, uint64_t max_bytes);

  std::optional<Entry> get(const Digest& key) override { return folder_.read(key, true, Check::quick); }
  void put(const Entry& entry) override;
  std::unique_ptr<KeyLock> try_lock(const Digest& key) override;
  Scope scope() const override { return Scope::machine; }
  CacheOutcome outcome() const override { return CacheOutcome::disk; }

 private:
  Folder folder_;
  uint64_t max_bytes_;
};

/// A cache folder that somebody else filled. Its owner is not checked, because the user who names it trusts it.
class ReadOnlyStore final : public Store {
 public:
  explicit ReadOnlyStore(const std::string& path) : folder_(path) {}

  std::optional<Entry> get(const Digest& key) override { return folder_.read(key, false, Check::quick); }
  void put(const Entry& /*entry*/) override {}
  Scope scope() const override { return Scope::machine; }
  CacheOutcome outcome() const override { return CacheOutcome::disk; }

 private:
  Folder folder_;
};

}  // namespace whittle::cache
