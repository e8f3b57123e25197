#pragma once

#include <span>

#include "compiler/image_cache.hpp"

namespace whittle::compiler {

/// The executors to ask, in order of preference. The last one must be available or throw.
using Executors = std::span<Executor* const>;

/// Takes a request through its stages. The library, the server and the drop-in each have one. Any thread may use it.
class Pipeline {
 public:
  Pipeline(const CacheOptions& options, Caller caller) : images_(options), caller_(caller) {}

  /// An untrusted request comes with `sent`.
  CompileResult compile(const Request& request, Executors executors, const Cancellation& cancellation,
                        const std::shared_ptr<const SentFiles>& sent = {});

  /// Runs only the first stage, which never waits. cache::FileCheck explains the epoch.
  CompileResult find_in_memory(const Digest& request_key, std::optional<uint64_t> epoch);

  cache::Cache& cache() { return images_.layers(); }

 private:
  ImageCache images_;
  const Caller caller_;
};

}  // namespace whittle::compiler
