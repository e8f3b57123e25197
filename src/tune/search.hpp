#pragma once

#include "support/stopwatch.hpp"
#include "tune/records.hpp"
#include "tune/space.hpp"
#include "tune/test_bench.hpp"

namespace whittle::tuner {

struct SearchSetting {
  const TuneRequest& request;  ///< Its source must be read, and its target chosen.
  const Space& space;
  const Compiler& compiler;
  Records& records;
  Digest problem_key;
  Stopwatch stopwatch{};  ///< TuneRequest::max_time counts by this.
};

/// Tries variants while workers compile the next ones, and then times the fastest again. Returns the trials and the
/// winner among them. Throws DeviceLost after recording whose fault that is, or an Error if no variant can win.
WinnerRecord search(const SearchSetting& setting, TestBench& bench);

}  // namespace whittle::tuner
