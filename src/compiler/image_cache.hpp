#pragma once

#include "cache/cache.hpp"
#include "compiler/executor.hpp"
#include "whittle/image.hpp"

namespace whittle::compiler {

/// An image on its way out of the pipeline. After a miss it holds no image, and converts to false.
struct CompileResult {
  cache::Cached<detail::ImageData> cached{};  ///< Its dependencies are null if the image cannot be stored.
  Report report{};

  explicit operator bool() const { return static_cast<bool>(cached); }
  Image image() && { return {std::move(cached.value), std::move(report)}; }
};

/// The keys under which one job's image may be found.
struct ImageKeys {
  Digest request_key{};
  Digest job_key{};
  /// The first executor keeps its image here. The key is `job_key`, unless that executor is a server.
  StoreLocation of_executor{};
};

/// Finds, claims and stores images in a cache. Any thread may use it.
class ImageCache {
 public:
  explicit ImageCache(const CacheOptions& options)
      : cache_(options), reuses_images_(options.reuse_images), longest_wait_(options.longest_wait) {}

  CompileResult find_in_memory(const Digest& request_key, std::optional<uint64_t> epoch = {});
  CompileResult find_in_stores(const Job& job, const ImageKeys& keys, cache::Scope scope = cache::Scope::fleet);

  /// Waits for whoever is compiling the same job, and returns that image. If nobody is, or no image comes of it, this
  /// sets `claim`, so that the others wait for this caller.
  CompileResult wait_or_claim(const Job& job, const ImageKeys& keys, const Cancellation& cancellation,
                              cache::Claim& claim);

  /// Stores the image, unless its dependencies are unknown.
  CompileResult store(Compiled compiled, const Job& job, const Digest& request_key, const StoreLocation& location);

  cache::Cache& layers() { return cache_; }

 private:
  bool may_reuse_image(const Job& job) const { return reuses_images_ && job.input.requested.uses_files.empty(); }

  cache::Cache cache_;
  const bool reuses_images_;
  const std::chrono::milliseconds longest_wait_;
};

}  // namespace whittle::compiler
