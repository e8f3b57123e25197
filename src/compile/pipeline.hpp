#pragma once

#include <functional>
#include <mutex>

#include "compile/builder.hpp"
#include "whittle/compiler.hpp"

namespace whittle::compile {

/// Who the requests of a pipeline come from.
enum class Client {
  trusted,
  untrusted,  ///< They see no file but the toolkit's headers. Only a confined worker may build them.
  nvrtc,      ///< A caller of NVRTC's own API. See Job::mimics_nvrtc.
};

/// The way of a request through the caches and the builder. Any thread may use it.
class Pipeline {
 public:
  explicit Pipeline(const CompilerOptions& options, Client client = Client::trusted);
  /// For a worker, whose indexes are in `store`.
  Pipeline(const std::string& nvrtc, std::unique_ptr<cache::Store> store, Client client);

  /// Builds a job in this process's place. `text` is the request's source, or its file's content.
  using Delegate = std::function<Built(std::string_view text, const Job& job, Timeline& timeline)>;

  Image compile(const Request& request, const Delegate& delegate = {});
  /// Only what is in memory, for a request with its source.
  std::optional<Image> recall(const Request& request);

  Job make_job(const Request& request, std::string_view text);
  Job make_job(const Request& request);
  /// Loads NVRTC, and fits the job's target to it.
  Workshop open_workshop(Job& job, Timeline& timeline);
  Built build_here(Job job, Timeline& timeline);

  const toolkit::Installation& installation();
  cache::Cache& cache() { return cache_; }
  Client client() const { return client_; }

 private:
  using CachedImage = cache::Cached<detail::ImageData>;

  CachedImage find_or_claim(const Job& job, const Digest& memory_key, std::optional<cache::Cache::Claim>& claim,
                            Report& report);
  CachedImage store(Built built, const Job& job, const Digest& memory_key, Report& report);

  const std::string nvrtc_path_;
  const Client client_;
  const bool reuses_images_ = true;
  const bool may_fork_ = false;
  cache::Cache cache_;
  std::mutex mutex_;
  std::optional<toolkit::Installation> installation_;
  std::shared_ptr<const Fence> fence_;
};

}  // namespace whittle::compile
