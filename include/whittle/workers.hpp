#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

namespace whittle {

/// The processes behind Compiler::compile_async. They start on demand. Fields are only ever added at the end.
struct WorkerOptions {
  /// 0 means one for each processor that this process may use.
  unsigned count = 0;
  /// For one compile, from when a worker takes it.
  std::chrono::milliseconds deadline = std::chrono::minutes(5);
  /// The resident memory of one worker.
  std::uint64_t memory_bytes = std::uint64_t{4} << 30U;
  /// The path of whittle-worker. Empty means WHITTLE_WORKER, or else the one that was built or installed with this
  /// library. Where it cannot start, threads serve, which no deadline, cap or cancellation can interrupt.
  std::string program{};
};

/// Gives up the compiles that it was passed to. Copies share one state, and any thread may cancel.
class Cancellation {
 public:
  void cancel() const { is_cancelled_->store(true); }
  bool is_cancelled() const { return is_cancelled_->load(); }

 private:
  std::shared_ptr<std::atomic<bool>> is_cancelled_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace whittle
