#pragma once

#include "terminal.hpp"
#include "whittle/tune.hpp"

namespace whittle::cli {

/// What `whittle tune` tells of a search.
struct TuneReport {
  std::string device;
  std::vector<Sweep> sweeps;
  std::vector<Trial> trials;
  size_t winner = 0;  ///< This is a position in `trials`.
  bool was_stored = false;

  /// Lists the fastest variants and those that were skipped, and ends with the winner.
  std::string table() const;
  Json json() const;
  /// Draws a panel for each sweep, with every variant's time over its value.
  std::string chart() const;
};

}  // namespace whittle::cli
