#include "cache/claim.hpp"

#include <algorithm>
#include <thread>

namespace whittle::cache {
namespace {

using Clock = std::chrono::steady_clock;

/// Waiters poll, because neither a file lock nor Redis can wake them and also keep a deadline. The pause grows with
/// the wait, so that it adds little to a short wait and a long wait costs few tries.
Clock::duration pause_after(Clock::duration waited) {
  using std::chrono::milliseconds;
  return std::clamp<Clock::duration>(waited / 32, milliseconds(1), milliseconds(50));
}

}  // namespace

Claim::Claim(const std::vector<Layer>& layers, std::chrono::milliseconds longest_wait, const IsDone& is_done) {
  const Clock::time_point start = Clock::now();
  while (locks_.size() < layers.size()) {
    const Layer& layer = layers[locks_.size()];
    if (std::unique_ptr<KeyLock> lock = layer.try_lock()) {
      locks_.insert(locks_.begin(), std::move(lock));
      continue;
    }
    had_to_wait_ = true;
    const Clock::duration waited = Clock::now() - start;
    // The nearer locks stay, so that those who wait behind them still get this caller's result.
    if (std::chrono::duration_cast<std::chrono::milliseconds>(waited) >= longest_wait) return;
    std::this_thread::sleep_for(pause_after(waited));
    if (!is_done(layer.scope)) continue;
    locks_.clear();
    return;
  }
  is_held_ = !is_done(layers.back().scope);
  if (!is_held_) locks_.clear();
}

}  // namespace whittle::cache
