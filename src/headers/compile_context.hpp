#pragma once

#include "cache/cache.hpp"
#include "support/timeline.hpp"
#include "toolkit/nvrtc.hpp"

namespace whittle::headers {

/// The services that the steps of one compile use.
struct CompileContext {
  const toolkit::Installation& installation;
  const toolkit::Nvrtc& nvrtc;
  cache::Cache& cache;  ///< The header indexes are kept here.
  Timeline& timeline;
  cache::FileClock clock;  ///< A result is not stored if one of its files changed after this moment.
  bool may_fork;
  cache::SliceStore* slices = nullptr;  ///< Without this, every slice is compiled.
};

}  // namespace whittle::headers
