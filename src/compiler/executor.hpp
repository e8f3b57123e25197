#pragma once

#include <optional>

#include "cache/store.hpp"
#include "compiler/job.hpp"
#include "image/image_data.hpp"
#include "support/timeline.hpp"
#include "whittle/workers.hpp"

namespace whittle::compiler {

/// Says under which key, and in which stores, an image is kept.
struct StoreLocation {
  Digest key;
  cache::Scope scope = cache::Scope::fleet;
};

/// Holds what an executor made of a job.
struct Compiled {
  detail::ImageData image{};
  std::optional<cache::Dependencies> dependencies{};  ///< This is empty if the image must not be stored.
  bool reused_index = false;
  std::vector<FileTokens> tokens{};
  Site site = Site::caller;
  CacheOutcome cache = CacheOutcome::miss;  ///< A server has caches of its own, and any executor looks slices up.
  bool is_found_by_slice = false;
  bool is_for_memory_only = false;  ///< Another process could not tell whether the image is still right.
};

/// An executor compiles a job that the caches have missed: in this process, in a worker, or on a server.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Returns the toolkit that jobs for this executor are made with. A local executor throws an environment Error if the
  /// machine has no NVRTC.
  virtual const toolkit::Installation& installation() = 0;

  /// Returns where this executor's image for a job is kept. `job_key` is Job::key.
  virtual StoreLocation location_for(const Digest& job_key) const { return {job_key}; }

  /// Tells whether this executor gives equal requests one compile by itself. The pipeline then takes no claim for it.
  virtual bool joins_equal_requests() const { return false; }

  /// Returns nothing if this executor is not available. The pipeline then asks the next one.
  /// Throws CompileError if the source does not compile, and Error for anything else.
  virtual std::optional<Compiled> compile(const Job& job, Timeline& timeline, const Cancellation& cancellation) = 0;
};

}  // namespace whittle::compiler
