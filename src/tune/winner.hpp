#pragma once

#include "tune/search.hpp"

namespace whittle::tuner {

struct Winner {
  WinnerRecord record;
  Request request;
  Image image;
  bool was_stored = false;
};

/// Returns the stored winner if it still holds. Otherwise it searches on the bench that `make_bench` gives, and stores
/// the winner.
Winner find_winner(const SearchSetting& setting, const std::function<std::unique_ptr<TestBench>()>& make_bench);

/// This is whittle::tune, for a caller that keeps the records or the time itself.
Tuning tune_with(TuneRequest request, const Compiler& compiler, const Context& context, Records& records,
                 const EarlierEffort& earlier);

}  // namespace whittle::tuner
