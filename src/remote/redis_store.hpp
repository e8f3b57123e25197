#pragma once

#include <atomic>
#include <mutex>

#include "cache/store.hpp"
#include "remote/redis_client.hpp"
#include "whittle/cache.hpp"

namespace whittle::remote {

/// The cache that machines share. It never throws: after a failure it warns once, and acts as empty for a while.
class RedisStore final : public cache::Store {
 public:
  /// A lock is a lease. Its holder keeps renewing it, so it lapses this long after its holder dies.
  static constexpr std::chrono::milliseconds kLeaseTerm{3000};

  /// An outage is noted in `local`, which may be null, so that it costs this machine's other processes no timeout.
  RedisStore(RedisAddress address, const CacheOptions& options, Store* local);

  std::optional<cache::Entry> get(const Digest& key) override;
  void put(const cache::Entry& entry) override;
  /// If Redis cannot be reached, this returns a lock that holds nothing.
  std::unique_ptr<cache::KeyLock> try_lock(const Digest& key) override;
  cache::Scope scope() const override { return cache::Scope::fleet; }
  CacheOutcome outcome() const override { return CacheOutcome::shared; }

 private:
  class Lease;

  struct Reply {
    bool arrived = false;
    std::optional<std::string> text{};
    bool was_denied = false;
  };
  /// A user who may only read, or a replica, denies every write. That is no failure, but a denied read is one.
  enum class Access { read, write };
  Reply call(std::initializer_list<std::string_view> command, Access access = Access::write);
  bool is_paused();
  void pause_after(const RedisFailure& failure);
  Digest outage_key() const;

  RedisClient client_;
  const std::string expiry_;
  Store* const local_;
  std::once_flag has_read_outage_note_;
  std::atomic<int64_t> paused_until_ = 0;  ///< This is in milliseconds since the epoch, which other processes share.
  std::atomic<bool> has_warned_ = false;
};

}  // namespace whittle::remote
