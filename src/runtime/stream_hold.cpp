#include "runtime/stream_hold.hpp"

#include <atomic>
#include <future>

#include "runtime/context_state.hpp"

namespace whittle::runtime {

StreamHold::StreamHold(const Context& context) : context_(context) {
  const CurrentContext driver(context);
  void* memory = nullptr;
  driver->cuMemHostAlloc(&memory, sizeof *gate_, CU_MEMHOSTALLOC_DEVICEMAP);
  gate_ = new (memory) uint32_t(0);
  driver->cuMemHostGetDevicePointer(&device_gate_, memory, 0);
}

StreamHold::~StreamHold() {
  release_all();
  release_in(context_, [this](const toolkit::Driver& driver) {
    driver.cuCtxSynchronize.attempt();
    driver.cuMemFreeHost.attempt(gate_);
  });
}

void StreamHold::hold(CUstream stream) {
  CurrentContext(context_)->cuStreamWaitValue32(stream, device_gate_, ++holds_, CU_STREAM_WAIT_VALUE_GEQ);
}

void StreamHold::release_one() { ++std::atomic_ref<uint32_t>(*gate_); }

void StreamHold::release_all() { std::atomic_ref<uint32_t>(*gate_).store(uint32_t{1} << 30U); }

uint64_t StreamHold::count_until_blocked(uint64_t most, const std::function<void(uint64_t)>& submit) {
  constexpr std::chrono::milliseconds kStall(25);
  std::atomic<bool> started = false;
  std::atomic<bool> stop = false;
  std::atomic<uint64_t> accepted = 0;
  std::future<void> submitter = std::async(std::launch::async, [&] {
    const CurrentContext current(context_);
    const RelaxedCapture relaxed(context_.state().driver);
    started = true;
    for (; accepted < most && !stop; ++accepted) submit(accepted);
  });
  // Every pass either sees progress, which `most` bounds, or counts towards the end.
  uint64_t count = 0;
  for (int stalls = 0; stalls < (started ? 2 : 100);) {
    const bool finished = submitter.wait_for(kStall) == std::future_status::ready;
    const uint64_t now = accepted;
    stalls = now == count ? stalls + 1 : 0;
    count = now;
    if (finished) break;
  }
  stop = true;
  release_all();
  submitter.get();
  return count;
}

}  // namespace whittle::runtime
