#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "workers/worker_process.hpp"

namespace whittle::workers {

/// Threads that each take requests through a pipeline, and have a worker process build the misses.
class Pool {
 public:
  /// What a task compiles with.
  using Compile = std::function<Image(const Request&, const Cancellation&)>;
  /// It must not throw.
  using Task = std::function<void(const Compile&)>;

  /// For untrusted requests, no thread ever builds in a worker's place.
  Pool(compile::Pipeline& pipeline, WorkerOptions options);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// Finishes every task.
  ~Pool();

  void submit(Task task);
  unsigned size() const { return options_.count; }
  uint64_t workers_started() const { return workers_started_; }

 private:
  void serve();
  Image compile(const Request& request, const Cancellation& cancellation, std::optional<WorkerProcess>& worker);
  bool start(std::optional<WorkerProcess>& worker);

  compile::Pipeline& pipeline_;
  WorkerOptions options_;
  std::atomic<uint64_t> workers_started_ = 0;
  std::atomic<bool> uses_threads_ = false;
  IndexTurns index_turns_;
  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<Task> tasks_;
  std::vector<std::thread> threads_;
  size_t idle_threads_ = 0;
  bool is_closing_ = false;
};

/// How many processors this process may use.
unsigned processor_count();

}  // namespace whittle::workers
