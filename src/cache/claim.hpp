#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "support/digest.hpp"

// Claims are how equal requests wait for the first of them. Whoever misses a key claims it before doing the work, and
// the others wait until the result appears or the claim ends. Images, header indexes and the queue's capacity all
// wait in this way.

namespace whittle::cache {

/// Says who shares a store. Each scope includes those before it. A worker counts as part of its parent's process.
enum class Scope { process, machine, fleet };

/// A lock on one key in one layer of the cache. Destroying it unlocks the key. This base class locks nothing.
class KeyLock {
 public:
  KeyLock() = default;
  KeyLock(const KeyLock&) = delete;
  KeyLock& operator=(const KeyLock&) = delete;
  virtual ~KeyLock() = default;
};

/// The right to produce one key's result. It consists of a lock in each layer, and lasts as long as this object.
class Claim {
 public:
  struct Layer {
    Scope scope;
    std::function<std::unique_ptr<KeyLock>()> try_lock;  ///< It returns null if somebody else has locked the key.
  };
  /// Looks for the result. It need not search the stores beyond the given scope, because the lock's holder searches
  /// those.
  using IsDone = std::function<bool(Scope)>;

  Claim() = default;
  /// Locks the layers in turn, nearest first, so that only one thread of a process waits on the disk, and only one
  /// process of a machine on the shared cache. `is_done` is asked between tries, and once more at the end, because the
  /// last holder may just have stored the result. If it returns true or throws, the wait ends and nothing is held.
  Claim(const std::vector<Layer>& layers, std::chrono::milliseconds longest_wait, const IsDone& is_done);

  /// This is false if the result appeared or the time ran out.
  bool is_held() const { return is_held_; }
  bool had_to_wait() const { return had_to_wait_; }

 private:
  std::vector<std::unique_ptr<KeyLock>> locks_;  ///< The farthest layer comes first, so that it is unlocked first.
  bool is_held_ = false;
  bool had_to_wait_ = false;
};

/// The keys that are claimed within one process. Any thread may use the table.
class ClaimTable {
 public:
  /// Returns false if the key is claimed already.
  bool try_claim(const Digest& key) {
    const std::lock_guard lock(mutex_);
    return keys_.insert(key).second;
  }

  void release(const Digest& key) {
    const std::lock_guard lock(mutex_);
    keys_.erase(key);
  }

 private:
  std::mutex mutex_;
  std::unordered_set<Digest, DigestHash> keys_;
};

}  // namespace whittle::cache
