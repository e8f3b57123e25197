#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "whittle/request.hpp"

namespace whittle::cli {

/// One way to compile one file, and its times.
struct Series {
  std::string name;
  bool in_process = false;
  /// Returns the seconds of one compile. Throws Error where this way cannot compile the file.
  std::function<double()> sample;
  std::vector<double> seconds{};
  std::string problem{};
};

struct BenchedFile {
  std::string file;
  std::vector<Series> series;

  /// Returns null if that way was left out or failed.
  const Series* find(std::string_view name, bool in_process) const;
};

/// Returns every way to compile the request's source, in an order in which each prepares the cache for the next.
std::vector<Series> series_for(const Request& request);

/// Draws the median times of fresh processes as bars.
std::string draw_chart(const std::vector<BenchedFile>& files);

}  // namespace whittle::cli
