#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "runtime/queue_tracker.hpp"
#include "support/digest.hpp"
#include "toolkit/driver.hpp"
#include "whittle/context.hpp"
#include "whittle/request.hpp"

namespace whittle {
namespace runtime {
struct Capture;
}

namespace detail {

struct ModuleState;

/// What Whittle knows of one context. It is never destroyed, so that no order of static destructors matters.
struct ContextState {
  const toolkit::Driver& driver;
  CUcontext handle;
  unsigned long long id;
  CUdevice device;

  std::mutex mutex{};
  bool is_retained = false;
  std::unordered_map<Digest, std::weak_ptr<ModuleState>, DigestHash> modules_by_image{};
  std::deque<std::shared_ptr<ModuleState>> recent_modules{};
  std::vector<std::weak_ptr<ModuleState>> modules{};
  runtime::QueueGroup queues{};

  std::mutex capture_mutex{};  ///< This guards the next three.
  /// These are the captures that Stream::capture has under way, by the driver's id.
  std::unordered_map<cuuint64_t, runtime::Capture*> captures{};
  std::atomic<size_t> capture_count = 0;  ///< A launch reads the size of `captures` here, without the mutex.
  /// These were launched into captures of other code. Nothing tells when such a graph goes, so they stay loaded.
  std::set<std::shared_ptr<ModuleState>> modules_in_foreign_graphs{};

  /// The autotuner records this behind a kernel that seems to hang.
  std::atomic<CUevent> overdue_event = nullptr;

  /// Freeing or unloading anything would wait for that kernel.
  bool is_stalled() const noexcept {
    return overdue_event != nullptr && driver.cuEventQuery.attempt(overdue_event) == CUDA_ERROR_NOT_READY;
  }
  /// Returns false once the context has been destroyed or reset, or the driver has shut down.
  bool is_alive() const noexcept {
    unsigned long long now = 0;
    return driver.cuCtxGetId.attempt(handle, &now) == CUDA_SUCCESS && now == id;
  }
};

}  // namespace detail

namespace runtime {

/// Makes a context current while it lives. Throws if the context is gone, since its handles may mean others by now.
class CurrentContext {
 public:
  [[gnu::always_inline]] explicit CurrentContext(const Context& context) : state_(context.state()) {
    if (!state_.is_alive()) throw_gone();
    CUcontext current = nullptr;
    state_.driver.cuCtxGetCurrent(&current);
    pushed_ = current != state_.handle;
    if (pushed_) state_.driver.cuCtxPushCurrent(state_.handle);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    CUcontext popped = nullptr;
    if (pushed_) state_.driver.cuCtxPopCurrent.attempt(&popped);
  }

  const toolkit::Driver* operator->() const { return &state_.driver; }

 private:
  [[noreturn]] static void throw_gone();

  const detail::ContextState& state_;
  bool pushed_ = false;
};

/// Lets this thread poll and free while any stream is being captured, which would otherwise spoil the capture.
class RelaxedCapture {
 public:
  explicit RelaxedCapture(const toolkit::Driver& driver) : driver_(driver) { exchange(); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { exchange(); }

 private:
  void exchange() noexcept { driver_.cuThreadExchangeStreamCaptureMode.attempt(&mode_); }

  const toolkit::Driver& driver_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Returns Request::arch for this context. The default target is left empty, because only an empty one can give way to
/// PTX for a GPU that is newer than NVRTC.
std::string arch_to_request(const Context& context);
/// Gives the request the context's target unless it names one, and asks for PTX if that one is virtual.
Request for_context(Request request, const Context& context);

/// This is for destructors. It calls `release(driver)` in the context, unless that is gone and has taken its handles
/// along, or is stalled.
template <class Release>
void release_in(const Context& context, const Release& release) noexcept {
  const detail::ContextState& state = context.state();
  if (!state.is_alive() || state.driver.cuCtxPushCurrent.attempt(state.handle) != CUDA_SUCCESS) return;
  {
    const RelaxedCapture relaxed(state.driver);
    if (!state.is_stalled()) release(state.driver);
  }
  CUcontext popped = nullptr;
  state.driver.cuCtxPopCurrent.attempt(&popped);
}

}  // namespace runtime
}  // namespace whittle
