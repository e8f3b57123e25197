#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

namespace whittle {

/// Sets up the processes behind Compiler::compile_async, which start on demand. Fields are only ever added at the end.
struct WorkerOptions {
  /// 0 means one worker for each processor that this process may use.
  unsigned count = 0;
  /// One compile may take this long, counted from when a worker takes it.
  std::chrono::milliseconds deadline = std::chrono::minutes(5);
  /// This caps the resident memory of one worker.
  std::uint64_t memory_bytes = std::uint64_t{4} << 30U;
  /// This is the path of whittle-worker. If it is empty, WHITTLE_WORKER is used, or else the worker that was built or
  /// installed with this library. If that cannot start, threads compile, and no deadline, cap or cancellation can
  /// interrupt them.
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
