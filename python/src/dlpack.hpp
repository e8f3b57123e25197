#pragma once

#include <nanobind/ndarray.h>

// nanobind declares DLPack's tensor. These are the parts of version 1's ABI that it keeps to itself.

namespace whittle::python::dlpack {

using Tensor = nanobind::dlpack::dltensor;

inline constexpr int32_t kCuda = 2;
inline constexpr int32_t kCudaHost = 3;
inline constexpr int32_t kCudaManaged = 13;
inline constexpr uint64_t kReadOnly = 1;

struct Version {
  uint32_t major;
  uint32_t minor;
};

struct VersionedTensor {
  Version version;
  void* owner;
  void (*release)(VersionedTensor* self);
  uint64_t flags;
  Tensor tensor;
};

/// An array's type offers this as the capsule `__dlpack_c_exchange_api__`. After a failure, a function has set a Python
/// exception and returns other than 0.
struct ExchangeApi {
  Version version;
  const ExchangeApi* older;
  void* allocate;
  int (*export_tensor)(void* object, VersionedTensor** tensor);
  void* import_tensor;
  int (*view_tensor)(void* object, Tensor* tensor);  ///< This one may be null.
  int (*current_stream)(int32_t device_type, int32_t device, void** stream);
};

}  // namespace whittle::python::dlpack
