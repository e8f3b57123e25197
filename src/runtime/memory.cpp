#include "whittle/memory.hpp"

#include "runtime/context_state.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle {
namespace {

void require_within(size_t offset, size_t bytes, size_t size, std::string_view kind = "device") {
  if (offset <= size && bytes <= size - offset) return;
  throw Error(ErrorKind::usage,
              concat(bytes, " bytes at offset ", offset, " do not fit in ", size, " bytes of ", kind, " memory"));
}

}  // namespace

DeviceMemory::DeviceMemory(const Context& context, size_t bytes) : context_(context), size_(bytes) {
  if (bytes == 0) return;
  runtime::CurrentContext(context)->cuMemAlloc(&address_, bytes);
  owner_ = std::shared_ptr<const void>(nullptr, [context, address = address_](const void* /*unused*/) {
    runtime::release_in(context, [address](const toolkit::Driver& driver) { driver.cuMemFree.attempt(address); });
  });
}

DeviceMemory::DeviceMemory(const Context& context, CUdeviceptr address, size_t bytes, std::shared_ptr<const void> owner)
    : context_(context), address_(address), size_(bytes), owner_(std::move(owner)) {}

DeviceMemory DeviceMemory::borrow(const Context& context, CUdeviceptr address, size_t bytes) {
  return {context, address, bytes, nullptr};
}

DeviceMemory DeviceMemory::slice(size_t offset, size_t bytes) const {
  require_within(offset, bytes, size_);
  return {context_, address_ + offset, bytes, owner_};
}

void DeviceMemory::upload(const void* source, size_t bytes) const {
  require_within(0, bytes, size_);
  if (bytes == 0) return;
  const runtime::CurrentContext driver(context_);
  driver->cuMemcpyHtoD(address_, source, bytes);
  // From pageable memory the call may return before the bytes arrive, and a non-blocking stream would not wait.
  driver->cuStreamSynchronize(CU_STREAM_LEGACY);
}

void DeviceMemory::download(void* destination, size_t bytes) const {
  require_within(0, bytes, size_);
  if (bytes != 0) runtime::CurrentContext(context_)->cuMemcpyDtoH(destination, address_, bytes);
}

PinnedMemory::PinnedMemory(const Context& context, size_t bytes) : size_(bytes) {
  if (bytes == 0) return;
  const runtime::CurrentContext current(context);
  const runtime::RelaxedCapture relaxed(context.state().driver);
  void* address = nullptr;
  current->cuMemHostAlloc(&address, bytes, CU_MEMHOSTALLOC_PORTABLE);
  handle_.reset(address, [context](void* owned) {
    runtime::release_in(context, [owned](const toolkit::Driver& driver) { driver.cuMemFreeHost.attempt(owned); });
  });
}

PinnedMemory PinnedMemory::slice(size_t offset, size_t bytes) const {
  require_within(offset, bytes, size_, "pinned");
  return {{handle_, as<char>() + offset}, bytes};
}

}  // namespace whittle
