#pragma once

#include "cache/cache.hpp"
#include "compile/timeline.hpp"
#include "toolkit/nvrtc.hpp"

namespace whittle::compile {

/// What every stage of one compile works with.
struct Workshop {
  const toolkit::Installation& installation;
  const toolkit::Nvrtc& nvrtc;
  cache::Cache& cache;
  Timeline& timeline;
  cache::FileClock clock;  ///< Made when the request came.
  bool may_fork;
};

}  // namespace whittle::compile
