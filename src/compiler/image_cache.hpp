#pragma once

#include "cache/cache.hpp"
#include "compiler/executor.hpp"

namespace whittle::compiler {

/// An image with the part of its report that says where it came from.
struct ReportedImage {
  std::shared_ptr<const detail::ImageData> data{};
  Report report{};

  explicit operator bool() const { return data != nullptr; }
};

/// The keys under which one job's image may be found.
struct ImageKeys {
  Digest in_memory;
  Digest of_job;
  CacheSlot of_executor;  ///< This is where the first executor's image is kept, which is mostly under `of_job`.
};

/// Finds, claims and stores images in a cache. Any thread may use it.
class ImageCache {
 public:
  explicit ImageCache(const CacheOptions& options)
      : cache_(options), reuses_images_(options.reuse_images), longest_wait_(options.longest_wait) {}

  ReportedImage find_in_memory(const Digest& request_key);

  /// Searches the stores. After a miss, it waits for whoever is compiling the same job, or else sets `claim`, so that
  /// the others wait for this caller.
  ReportedImage find_or_claim(const Job& job, const ImageKeys& keys, const Cancellation& cancellation,
                              cache::Claim& claim);

  /// Stores the image, unless its dependencies are unknown.
  ReportedImage store(Compiled compiled, const Job& job, const Digest& request_key, const CacheSlot& slot);

  cache::Cache& layers() { return cache_; }

 private:
  ReportedImage find_in_stores(const Job& job, const ImageKeys& keys);

  cache::Cache cache_;
  const bool reuses_images_;
  const std::chrono::milliseconds longest_wait_;
};

}  // namespace whittle::compiler
