#pragma once

#include "support/stopwatch.hpp"
#include "tune/records.hpp"
#include "tune/space.hpp"
#include "tune/test_bench.hpp"

namespace whittle::tuner {

/// A search that goes on in a new process has used this much of its budget.
struct EarlierEffort {
  Stopwatch stopwatch{};
  size_t variants = 0;  ///< It takes up this many again even if its time is over, so that their results are not lost.
};

struct SearchSetting {
  const TuneRequest& request;  ///< Its source must be read, and its target chosen.
  const Space& space;
  const Compiler& compiler;
  Records& records;
  Digest problem_key;
  Rigour rigour;
  EarlierEffort earlier{};
};

/// Tries variants while workers compile the next ones, and then times the fastest again. Returns the trials and the
/// winner among them. Throws DeviceLost after recording whose fault that is, or an Error if no variant can win.
WinnerRecord search(const SearchSetting& setting, TestBench& bench);

}  // namespace whittle::tuner
