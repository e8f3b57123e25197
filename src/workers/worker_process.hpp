#pragma once

#include <sys/types.h>

#include "compile/pipeline.hpp"
#include "workers/index_turns.hpp"

namespace whittle::workers {

/// The parent's side of one worker. The kernel kills the worker when the thread that made this object ends.
class WorkerProcess {
 public:
  /// Waits until it is ready. Throws an environment Error where it cannot start.
  WorkerProcess(compile::Pipeline& pipeline, const WorkerOptions& options);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { stop(); }

  /// Throws what the builder does. Where the worker crashes or must be stopped, an Error that says so.
  compile::Built build(Request request, const compile::Job& job, compile::Timeline& timeline,
                       const Cancellation& cancellation, IndexTurns& turns);
  /// False once it has ended, or has grown so that the next compile might be blamed for the cap.
  bool is_fit() const;

 private:
  void spawn(const std::string& program);
  Message converse(const Channel::Watch& watch, IndexTurns& turns);
  uint64_t resident_bytes() const;
  /// Returns how it ended.
  std::string stop();

  compile::Pipeline& pipeline_;
  const WorkerOptions& options_;
  pid_t pid_ = -1;
  std::unique_ptr<Channel> channel_;
};

}  // namespace whittle::workers
