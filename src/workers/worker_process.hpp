#pragma once

#include <sys/types.h>

#include "cache/cache.hpp"
#include "whittle/workers.hpp"
#include "workers/channel.hpp"

namespace whittle::workers {

/// The parent does not trust the worker of such a task.
struct ConfinedTask {
  /// The keys that the worker names are hashed with this, so that it can reach no entry of any other compartment.
  Digest compartment;
  const SentFiles* sent = nullptr;  ///< The paths that the worker seeks in vain are noted here.
};

/// The parent's side of one worker. The kernel kills the worker when the thread that made this object ends.
class WorkerProcess {
 public:
  /// Starts the worker, and waits until it is ready. Throws an environment Error if it cannot start.
  /// The worker keeps its header indexes in `cache`. The first two arguments must outlive this object.
  WorkerProcess(cache::Cache& cache, const WorkerOptions& options, std::string_view handshake);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { stop(); }

  /// Sends a task and returns its result, or throws what the worker threw. If the worker crashes or has to be stopped,
  /// this throws an Error that says so and names `source_name`.
  std::string run(std::string_view task, const std::string& source_name, const Cancellation& cancellation,
                  const std::optional<ConfinedTask>& confined = {});
  /// Stops a worker that has died or sends nonsense, and throws an aborted Error.
  [[noreturn]] void fail(const std::string& source_name);

  /// Returns false once the worker has ended, or has grown so much that its next task might be blamed for the cap.
  bool is_reusable() const;

 private:
  void spawn(const std::string& program);
  Message serve_until_answer(const Channel::AbortCheck& check_abort, const std::optional<ConfinedTask>& confined);
  uint64_t resident_bytes() const;
  /// Returns how the worker ended.
  std::string stop();

  cache::Cache& cache_;
  const WorkerOptions& options_;
  pid_t pid_ = -1;
  std::unique_ptr<Channel> channel_;
};

}  // namespace whittle::workers
