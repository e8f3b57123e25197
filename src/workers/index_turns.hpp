#pragma once

#include <condition_variable>
#include <mutex>
#include <unordered_set>

#include "support/digest.hpp"
#include "workers/channel.hpp"

namespace whittle::workers {

/// Lets one worker build a header index while the others that need it wait, as at the start of a sweep.
class IndexTurns {
 public:
  /// One worker's turn, if it has one.
  class Turn {
   public:
    explicit Turn(IndexTurns& turns) : turns_(turns) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { end(); }

    /// False if another worker had it. Then this has waited for that one, but not long: it may never store an index.
    bool take(const Digest& key, const Channel::Watch& watch);
    void end();

   private:
    IndexTurns& turns_;
    std::optional<Digest> key_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::unordered_set<Digest, DigestHash> taken_;
};

}  // namespace whittle::workers
