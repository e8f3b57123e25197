#pragma once

#include "cache/cache.hpp"
#include "support/timeline.hpp"
#include "toolkit/nvrtc.hpp"

namespace whittle::headers {

/// The services that the steps of one compile use.
struct CompileContext {
  const toolkit::Installation& installation;
  cache::Cache& cache;  ///< The header indexes are kept here.
  Timeline& timeline;
  cache::FileClock clock;  ///< A result is not stored if one of its files changed after this moment.
  bool may_fork;
  cache::SliceStore* slices = nullptr;  ///< Without this, every slice is compiled.
  mutable const toolkit::Nvrtc* loaded = nullptr;

  /// Loads NVRTC at the first call. That takes longer than all the rest of a hit by the slice's key.
  const toolkit::Nvrtc& nvrtc() const {
    if (loaded == nullptr) loaded = timeline.measure("load", [this] { return &toolkit::Nvrtc::load(installation); });
    return *loaded;
  }
};

}  // namespace whittle::headers
