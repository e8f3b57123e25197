#include "whittle/context.hpp"

#include <utility>

#include "runtime/context_state.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle {

using toolkit::Driver;

void runtime::CurrentContext::throw_gone() {
  throw Error(ErrorKind::driver, "the context was destroyed or reset; get a new Context and load the module again",
              "cuCtxGetId", CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

Context Context::borrow(CUcontext handle) {
  if (handle == nullptr) throw Error(ErrorKind::usage, "cannot borrow a null context");
  static std::mutex mutex;
  static auto* const states = new std::unordered_map<unsigned long long, std::unique_ptr<detail::ContextState>>;
  const Driver& driver = Driver::get();
  unsigned long long id = 0;
  driver.cuCtxGetId(handle, &id);
  const std::lock_guard lock(mutex);
  std::unique_ptr<detail::ContextState>& state = (*states)[id];
  if (!state) {
    CUdevice device = 0;
    driver.cuCtxPushCurrent(handle);
    driver.cuCtxGetDevice(&device);
    driver.cuCtxPopCurrent(&handle);
    state = std::make_unique<detail::ContextState>(driver, handle, id, device);
  }
  return Context(*state);
}

Context Context::primary(int device) {
  if (const int count = device_count(); device < 0 || device >= count) {
    throw Error(ErrorKind::usage, concat("there is no device ", device, "; the machine has ", count));
  }
  const Driver& driver = Driver::get();
  CUdevice which = 0;
  CUcontext handle = nullptr;
  driver.cuDeviceGet(&which, device);
  driver.cuDevicePrimaryCtxRetain(&handle, which);
  const Context context = borrow(handle);
  const std::lock_guard lock(context.state_->mutex);
  if (std::exchange(context.state_->is_retained, true)) driver.cuDevicePrimaryCtxRelease(which);
  return context;
}

Context Context::current() {
  const Driver& driver = Driver::get();
  CUcontext handle = nullptr;
  driver.cuCtxGetCurrent(&handle);
  return handle != nullptr ? borrow(handle) : primary(0);
}

int Context::device_count() {
  int count = 0;
  Driver::get().cuDeviceGetCount(&count);
  return count;
}

CUcontext Context::handle() const { return state_->handle; }
unsigned long long Context::id() const { return state_->id; }
CUdevice Context::device() const { return state_->device; }
std::string Context::arch() const { return concat("sm_", state_->driver.architecture_of(device())); }
int Context::attribute(CUdevice_attribute which) const { return state_->driver.attribute(device(), which); }
void Context::make_current() const { state_->driver.cuCtxSetCurrent(handle()); }
void Context::synchronize() const { runtime::CurrentContext(*this)->cuCtxSynchronize(); }
std::string Context::device_name() const { return state_->driver.name_of(device()); }

}  // namespace whittle
