#include "workers/index_turns.hpp"

#include "support/stopwatch.hpp"

namespace whittle::workers {

bool IndexTurns::Turn::take(const Digest& key, const Channel::Watch& watch) {
  constexpr double kLongestWait = 3;  // Seconds.
  end();
  std::unique_lock lock(turns_.mutex_);
  if (turns_.taken_.insert(key).second) {
    key_ = key;
    return true;
  }
  for (const Stopwatch stopwatch; turns_.taken_.contains(key) && stopwatch.seconds() < kLongestWait;) {
    turns_.ended_.wait_for(lock, std::chrono::milliseconds(10));
    watch();
  }
  return false;
}

void IndexTurns::Turn::end() {
  if (!key_) return;
  const std::lock_guard lock(turns_.mutex_);
  turns_.taken_.erase(*key_);
  key_.reset();
  turns_.ended_.notify_all();
}

}  // namespace whittle::workers
