#include "cache/redis_store.hpp"

#include <condition_variable>
#include <random>

#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::cache {
namespace {

constexpr int64_t kPauseAfterTimeout = 60'000;  // Milliseconds.
constexpr int64_t kPauseAfterRefusal = 1000;
constexpr size_t kLargestEntry = size_t{64} << 20U;

// A holder that stalled past its term must not touch the next one's lease.
constexpr std::string_view kRenew =
    "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2])";
constexpr std::string_view kRelease = "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])";

std::string name_for(std::string_view kind, const Digest& key) {
  return concat("whittle:v", kFormatVersion, ":", kind, ":", key.hex());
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

void RedisStore::read_outage_note() {
  const std::optional<Entry> note = local_ != nullptr ? local_->get(outage_key()) : std::nullopt;
  if (note) paused_until_ = parse_number<int64_t>(note->payload()).value_or(0);
}

RedisStore::Answer RedisStore::call(std::initializer_list<std::string_view> command) {
  std::call_once(read_note_, [this] { read_outage_note(); });
  // A pause that is longer than any comes from a clock that was set back.
  if (const int64_t left = paused_until_ - now(); left > 0 && left <= kPauseAfterTimeout) return {};
  try {
    return {true, client_.call(command)};
  } catch (const RedisFailure& failure) {
    const int64_t until = now() + (failure.was_slow ? kPauseAfterTimeout : kPauseAfterRefusal);
    paused_until_ = until;
    if (!warned_.exchange(true)) {
      log_warning(concat("the shared cache at ", client_.address().name(), " failed (", failure.what(),
                         "); going on without it"));
    }
    try {
      if (failure.was_slow && local_ != nullptr) local_->put({EntryKind::note, outage_key(), concat(until)});
    } catch (const std::system_error& error) {
      log_debug(error.what());
    }
    return {};
  }
}

std::optional<Entry> RedisStore::get(const Digest& key) {
  Answer answer = call({"GETEX", name_for("entry", key), "EX", expiry_});
  if (!answer.text) return std::nullopt;
  std::optional<Entry> entry = Entry::parse(std::move(*answer.text));
  if (entry && entry->key() == key) return entry;
  log_info("an entry of the shared cache is damaged, and counts as a miss");
  return std::nullopt;
}

void RedisStore::put(const Entry& entry) {
  if (entry.bytes().size() <= kLargestEntry)
    call({"SET", name_for("entry", entry.key()), entry.bytes(), "EX", expiry_});
}

std::unique_ptr<Lease> RedisStore::try_lease(const Digest& key) {
  std::random_device random;
  std::string name = name_for("lease", key);
  std::string token = concat(random(), "-", random(), "-", random());
  const Answer answer = call({"SET", name, token, "NX", "PX", concat(Lease::kTerm.count())});
  if (!answer.arrived) return std::make_unique<Lease>();
  return answer.text ? std::make_unique<Lease>(*this, std::move(name), std::move(token)) : nullptr;
}

Lease::Lease(RedisStore& store, std::string name, std::string token)
    : keeper_([&store, name = std::move(name), token = std::move(token)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any stopped;
        while (!stopped.wait_for(lock, stop, kTerm / 4, [&stop] { return stop.stop_requested(); })) {
          store.call({"EVAL", kRenew, "1", name, token, concat(kTerm.count())});
        }
        store.call({"EVAL", kRelease, "1", name, token});
      }) {}

}  // namespace whittle::cache
