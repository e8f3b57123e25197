#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "workers/worker_process.hpp"

namespace whittle::workers {

/// Says whether a pool's threads may compile by themselves when no worker can start.
enum class Isolation { preferred, required };

/// A queue of tasks, and the threads that run them. Each thread has a worker process of its own, started on demand.
class Pool {
 public:
  /// Holds one thread's worker.
  class Slot {
   public:
    explicit Slot(Pool& pool) : pool_(pool) {}

    /// Starts a worker with the handshake, unless the last one can be used again. Returns null if none can start and
    /// the thread may compile in its place, and otherwise throws an environment Error.
    /// A worker serves one set of toolkit::lasting_options, since a new process is cheaper than a copy of NVRTC.
    WorkerProcess* ready_worker(std::string_view handshake, const std::string& lasting_options);
    void stop_worker() { worker_.reset(); }

   private:
    Pool& pool_;
    std::optional<WorkerProcess> worker_;
    std::string lasting_options_;
  };

  /// A task must not throw.
  using Task = std::function<void(Slot&)>;

  /// The workers keep their header indexes in `cache`, which must outlive the pool.
  Pool(cache::Cache& cache, WorkerOptions options, Isolation isolation);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// Finishes every task.
  ~Pool();

  void submit(Task task);
  unsigned size() const { return options_.count; }
  uint64_t workers_started() const { return workers_started_; }

 private:
  void run_tasks();

  cache::Cache& cache_;
  WorkerOptions options_;
  const Isolation isolation_;
  std::atomic<uint64_t> workers_started_ = 0;
  std::atomic<bool> has_no_workers_ = false;
  std::mutex mutex_;
  std::condition_variable has_task_or_is_closing_;
  std::deque<Task> tasks_;
  std::vector<std::thread> threads_;
  size_t idle_threads_ = 0;
  bool is_closing_ = false;
};

/// Returns how many processors this process may use.
unsigned processor_count();

}  // namespace whittle::workers
