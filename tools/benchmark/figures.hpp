#pragma once

#include <string>
#include <vector>

namespace whittle::benchmark {

/// One measurement, and where it has a target, whether that is met.
struct Figure {
  std::string what;
  std::string value;
  std::string target{};
  bool is_met = true;
};

using Figures = std::vector<Figure>;

Figures measure_cache();
Figures measure_slicer();
Figures measure_service();
Figures measure_sweep();
/// These need a GPU.
Figures measure_launches();
Figures measure_queue();

}  // namespace whittle::benchmark
