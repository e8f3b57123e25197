#include "remote/redis_store.hpp"

#include <condition_variable>
#include <random>
#include <thread>

#include "cache/open_stores.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::remote {
namespace {

using cache::Entry;

// The pauses are in milliseconds.
constexpr int64_t kPauseAfterTimeout = 60'000;
constexpr int64_t kPauseAfterRefusal = 1000;
constexpr size_t kLargestEntry = size_t{64} << 20U;

// A holder that stalled past its term must not touch the next one's lease.
constexpr std::string_view kRenew =
    "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2])";
constexpr std::string_view kRelease = "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])";

std::string name_for(std::string_view kind, const Digest& key) {
  return concat("whittle:v", cache::kFormatVersion, ":", kind, ":", key.hex());
}

int64_t now() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

}  // namespace

RedisStore::RedisStore(RedisAddress address, const CacheOptions& options, Store* local)
    : client_(std::move(address), std::max(options.shared_timeout, std::chrono::milliseconds(1))),
      expiry_(concat(std::max<int64_t>(options.shared_expiry.count(), 1))),
      local_(local) {}

Digest RedisStore::outage_key() const { return Hasher().add("outage").add(client_.address().name()).finish(); }

bool RedisStore::is_paused() {
  std::call_once(has_read_outage_note_, [this] {
    const std::optional<Entry> note = local_ != nullptr ? local_->get(outage_key()) : std::nullopt;
    if (note) paused_until_ = parse_number<int64_t>(note->payload()).value_or(0);
  });
  // If more is left than the longest pause, the clock was set back.
  const int64_t left = paused_until_ - now();
  return left > 0 && left <= kPauseAfterTimeout;
}

void RedisStore::pause_after(const RedisFailure& failure) {
  const int64_t until = now() + (failure.was_slow ? kPauseAfterTimeout : kPauseAfterRefusal);
  paused_until_ = until;
  if (!has_warned_.exchange(true)) {
    log_warning(concat("the shared cache at ", client_.address().name(), " failed (", failure.what(),
                       "); going on without it"));
  }
  try {
    if (failure.was_slow && local_ != nullptr) local_->put({cache::EntryKind::note, outage_key(), concat(until)});
  } catch (const std::system_error& error) {
    log_debug(error.what());
  }
}

RedisStore::Reply RedisStore::call(std::initializer_list<std::string_view> command, Access access) {
  if (is_paused()) return {};
  try {
    return {true, client_.call(command)};
  } catch (const RedisDenial& denial) {
    log_debug(concat("the shared cache denies ", *command.begin(), ": ", denial.what()));
    if (access == Access::read) pause_after(denial);
    return {.was_denied = true};
  } catch (const RedisFailure& failure) {
    pause_after(failure);
    return {};
  }
}

std::optional<Entry> RedisStore::get(const Digest& key) {
  Reply reply = call({"GETEX", name_for("entry", key), "EX", expiry_});
  if (reply.was_denied) reply = call({"GET", name_for("entry", key)}, Access::read);
  if (!reply.text) return std::nullopt;
  std::optional<Entry> entry = Entry::parse(std::move(*reply.text));
  if (entry && entry->key() == key) return entry;
  log_info("an entry of the shared cache is damaged, and counts as a miss");
  return std::nullopt;
}

void RedisStore::put(const Entry& entry) {
  if (entry.bytes().size() <= kLargestEntry)
    call({"SET", name_for("entry", entry.key()), entry.bytes(), "EX", expiry_});
}

/// Renews a lease on a thread of its own, and releases it when it is destroyed.
class RedisStore::Lease final : public cache::KeyLock {
 public:
  Lease(RedisStore& store, std::string name, std::string token)
      : renewer_([&store, name = std::move(name), token = std::move(token)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any stopped;
          while (!stopped.wait_for(lock, stop, kLeaseTerm / 4, [&stop] { return stop.stop_requested(); })) {
            store.call({"EVAL", kRenew, "1", name, token, concat(kLeaseTerm.count())});
          }
          store.call({"EVAL", kRelease, "1", name, token});
        }) {}

 private:
  std::jthread renewer_;
};

std::unique_ptr<cache::KeyLock> RedisStore::try_lock(const Digest& key) {
  std::random_device random;
  std::string name = name_for("lease", key);
  std::string token = concat(random(), "-", random(), "-", random());
  const Reply reply = call({"SET", name, token, "NX", "PX", concat(kLeaseTerm.count())});
  if (!reply.arrived) return std::make_unique<cache::KeyLock>();
  return reply.text ? std::make_unique<Lease>(*this, std::move(name), std::move(token)) : nullptr;
}

}  // namespace whittle::remote

std::unique_ptr<whittle::cache::Store> whittle::cache::open_shared_store(const std::string& address,
                                                                         const CacheOptions& options, Store* local) {
  return std::make_unique<remote::RedisStore>(remote::RedisAddress::parse(address), options, local);
}
