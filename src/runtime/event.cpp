#include "whittle/event.hpp"

#include "runtime/context_state.hpp"

namespace whittle {

Event::Event(const Context& context) : context_(context) {
  CUevent event = nullptr;
  runtime::CurrentContext(context)->cuEventCreate(&event, CU_EVENT_DEFAULT);
  handle_.reset(event, [context](CUevent owned) {
    runtime::release_in(context, [owned](const toolkit::Driver& driver) { driver.cuEventDestroy.attempt(owned); });
  });
}

Event Event::borrow(CUevent handle, const Context& context) { return {context, {std::shared_ptr<void>(), handle}}; }

bool Event::is_done() const {
  const runtime::CurrentContext driver(context_);
  const runtime::RelaxedCapture relaxed(context_.state().driver);
  const CUresult status = driver->cuEventQuery.attempt(handle());
  if (status != CUDA_SUCCESS && status != CUDA_ERROR_NOT_READY) toolkit::throw_driver_error(status, "cuEventQuery");
  return status == CUDA_SUCCESS;
}

void Event::synchronize() const { runtime::CurrentContext(context_)->cuEventSynchronize(handle()); }

double Event::seconds_since(const Event& start) const {
  synchronize();
  float milliseconds = 0;
  runtime::CurrentContext(context_)->elapsed_time(&milliseconds, start.handle(), handle());
  return milliseconds / 1e3;
}

}  // namespace whittle
