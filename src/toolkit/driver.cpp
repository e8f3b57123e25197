#include "toolkit/driver.hpp"

#include <atomic>

#include <array>

#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::toolkit {

namespace {
std::atomic<bool> has_called_init = false;
}

bool Driver::is_initialised() { return has_called_init; }

Driver::Driver() : library_("libcuda.so.1", "running kernels needs an NVIDIA GPU and its driver") {
  if (const CUresult status = cuInit.attempt(0); status != CUDA_SUCCESS) {
    throw Error(ErrorKind::environment, concat("no usable GPU: cuInit gave ", describe(status)), "cuInit", status);
  }
  has_called_init = true;
}

const Driver& Driver::get() {
  // It is never destroyed, because static objects release their handles through it.
  static const Driver* const driver = new Driver;
  return *driver;
}

CudaVersion Driver::version() const {
  int version = 0;
  cuDriverGetVersion(&version);
  return {.major = version / 1000, .minor = version % 1000 / 10};
}

std::string Driver::name_of(CUdevice device) const {
  std::array<char, 256> name{};
  cuDeviceGetName(name.data(), name.size(), device);
  return name.data();
}

int Driver::attribute(CUdevice device, CUdevice_attribute which) const {
  int value = 0;
  cuDeviceGetAttribute(&value, which, device);
  return value;
}

int Driver::architecture_of(CUdevice device) const {
  return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

std::string Driver::describe(CUresult status) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName.attempt(status, &name) != CUDA_SUCCESS ||
      cuGetErrorString.attempt(status, &text) != CUDA_SUCCESS) {
    return concat("error ", static_cast<int>(status));
  }
  return concat(name, " (", text, ")");
}

void throw_driver_error(CUresult status, const char* call) {
  const bool is_for_capture =
      status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || status == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  throw Error(
      ErrorKind::driver,
      concat(call, " failed: ", Driver::get().describe(status),
             is_for_capture ? "; a call that waits for the GPU cannot be made while a stream is being captured, "
                              "so make it before the capture, or use Stream::upload, download or allocate"
                            : ""),
      call, status);
}

void throw_driver_too_old(const char* call) {
  throw Error(ErrorKind::environment,
              concat("the driver, for CUDA ", Driver::get().version().name(), ", has no ", call, "; update it"), call,
              CUDA_ERROR_NOT_SUPPORTED);
}

}  // namespace whittle::toolkit
