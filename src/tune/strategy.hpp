#pragma once

#include "tune/space.hpp"

namespace whittle::tuner {

/// Chooses which variants of a space to try, as positions in it. The first is always position 0. Its choices follow
/// from the times that it is told and from nothing else, so a search that resumes takes the same path.
class Strategy {
 public:
  Strategy() = default;
  Strategy(const Strategy&) = delete;
  Strategy& operator=(const Strategy&) = delete;
  virtual ~Strategy() = default;

  /// Returns a position that it has not returned before. One must be left.
  virtual size_t propose() = 0;
  /// Takes the time of the earliest proposal that has none yet. It is 0 for a variant that failed.
  virtual void observe(double seconds) = 0;
  /// This many proposals may be waiting for their times, while they compile.
  virtual size_t lookahead() const = 0;
};

std::unique_ptr<Strategy> exhaustive_strategy();

/// Fits a Gaussian process to the times so far, and proposes the variant with the best optimistic estimate (GP-UCB).
/// `budget` is the number of proposals that will be asked for at most.
std::unique_ptr<Strategy> guided_strategy(const Space& space, size_t budget);

}  // namespace whittle::tuner
