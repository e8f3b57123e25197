#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "support/digest.hpp"

// Claims are how equal requests wait for the first of them. Whoever misses a key claims it before doing the work, and
// the others wait until the result appears or the claim ends. Images, header indexes, the queue's capacity and the
// server's requests all wait in this way.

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

/// The keys that are claimed within one process. A caller that cannot spare a thread to wait, as the server cannot,
/// leaves a listener, which receives the holder's `Outcome`. Any thread may use the table.
template <class... Outcome>
class ClaimTable {
 public:
  using Listener = std::function<void(const Outcome&...)>;

  /// Returns false if the key is claimed already. The listener, if there is one, is then called on its release.
  bool try_claim(const Digest& key, Listener listener = {}) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = listeners_.try_emplace(key);
    if (!is_new && listener) entry->second.push_back(std::move(listener));
    return is_new;
  }

  void release(const Digest& key, const Outcome&... outcome) {
    std::unique_lock lock(mutex_);
    const std::vector<Listener> listeners = std::move(listeners_.extract(key).mapped());
    lock.unlock();
    for (const Listener& listener : listeners) listener(outcome...);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Digest, std::vector<Listener>, DigestHash> listeners_;
};

}  // namespace whittle::cache
