#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "whittle/request.hpp"

namespace whittle {

/// Says where a result came from.
enum class CacheOutcome { miss, memory, disk, shared };

std::string_view to_string(CacheOutcome outcome);

/// Says under which key a result was found.
enum class CacheKey {
  none,    ///< It was compiled.
  source,  ///< The request and its headers are unchanged.
  slice,   ///< Something has changed, but nothing that the kernels reach.
};

std::string_view to_string(CacheKey key);

/// Says which process compiled. A hit in the caller's own caches counts as the caller.
enum class Site { caller, worker, server };

std::string_view to_string(Site site);

/// A stretch of a compile's time.
struct Phase {
  /// The name is "cache", "load", "preprocess", "slice", "front end", "optimizer", "ptxas", "nvrtc" or "index".
  std::string name{};
  double start = 0;  ///< This is in seconds since the compile began.
  double seconds = 0;
  bool in_background = false;  ///< It ran on another thread, beside the other phases.
};

/// Says how much of one file NVRTC had to parse.
struct FileTokens {
  std::string file{};
  std::size_t before = 0;  ///< The file had this many tokens after preprocessing.
  std::size_t after = 0;   ///< The slice kept this many of them.
};

/// Says how one call to Compiler::compile went.
struct Report {
  HeaderMode header_mode = HeaderMode::stock;  ///< This mode made the code.
  std::string fallback_reason{};               ///< This says why that is not the mode that was asked for.
  bool lenient = false;  ///< The source was compiled in nvcc's dialect, because NVRTC rejects it or by request.
  CacheOutcome cache = CacheOutcome::miss;
  bool reused_index = false;  ///< A stored header index spared preprocessing the includes.
  double seconds = 0;
  std::vector<Phase> phases{};
  std::vector<FileTokens> tokens{};  ///< This is empty unless this call sliced.
  Site site = Site::caller;
  CacheKey cache_key = CacheKey::none;
};

}  // namespace whittle
