#pragma once

#include <atomic>
#include <thread>

#include "cache/redis_client.hpp"
#include "cache/store.hpp"
#include "whittle/cache.hpp"

namespace whittle::cache {

class Lease;

/// The cache that machines share. It never throws: after a failure it warns once, and is empty for a while.
class RedisStore final : public Store {
 public:
  /// An outage is noted in `local`, which may be null, so that it costs this machine's other processes no timeout.
  RedisStore(RedisAddress address, const CacheOptions& options, Store* local);

  std::optional<Entry> get(const Digest& key) override;
  void put(const Entry& entry) override;
  CacheOutcome outcome() const override { return CacheOutcome::shared; }
  /// Null while somebody else holds it. Where the server is out of reach, a lease that holds nothing.
  std::unique_ptr<Lease> try_lease(const Digest& key);

 private:
  friend class Lease;

  struct Answer {
    bool arrived = false;
    std::optional<std::string> text{};
  };
  Answer call(std::initializer_list<std::string_view> command);
  Digest outage_key() const;
  void read_outage_note();

  RedisClient client_;
  const std::string expiry_;
  Store* const local_;
  std::once_flag read_note_;
  std::atomic<int64_t> paused_until_ = 0;  ///< Milliseconds since the epoch.
  std::atomic<bool> warned_ = false;
};

/// The right to compile one key. It is renewed while it lives, and so lapses soon after its holder dies.
class Lease {
 public:
  static constexpr std::chrono::milliseconds kTerm{3000};

  Lease() = default;
  Lease(RedisStore& store, std::string name, std::string token);

 private:
  std::jthread keeper_;
};

}  // namespace whittle::cache
