#pragma once

#include <cuda.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "whittle/context.hpp"

namespace whittle {

/// A range of device memory. As a kernel's argument it is a pointer.
/// Its copies to and from the host wait for every stream that is not `non_blocking`. Those of a Stream do not.
class DeviceMemory {
 public:
  /// The memory is not initialised. Dropping it waits for the context's kernels, which Stream::allocate avoids.
  DeviceMemory(const Context& context, std::size_t bytes);
  template <class T>
  DeviceMemory(const Context& context, const std::vector<T>& values)
      : DeviceMemory(context, values.size() * sizeof(T)) {
    upload(values);
  }
  /// Whittle never frees borrowed memory.
  static DeviceMemory borrow(const Context& context, CUdeviceptr address, std::size_t bytes);

  const CUdeviceptr& handle() const { return address_; }
  /// The size is in bytes.
  std::size_t size() const { return size_; }
  const Context& context() const { return context_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(address_);  // NOLINT(performance-no-int-to-ptr)
  }
  /// Returns a part of the memory, which keeps the whole alive.
  DeviceMemory slice(std::size_t offset, std::size_t bytes) const;

  void upload(const void* source, std::size_t bytes) const;
  void download(void* destination, std::size_t bytes) const;
  template <class T>
  void upload(const std::vector<T>& values) const {
    static_assert(std::is_trivially_copyable_v<T>);
    upload(values.data(), values.size() * sizeof(T));
  }
  template <class T>
  std::vector<T> download() const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> values(size_ / sizeof(T));
    download(values.data(), values.size() * sizeof(T));
    return values;
  }

 private:
  friend class Module;
  friend class Stream;
  DeviceMemory(const Context& context, CUdeviceptr address, std::size_t bytes, std::shared_ptr<const void> owner);

  Context context_;
  CUdeviceptr address_ = 0;
  std::size_t size_ = 0;
  std::shared_ptr<const void> owner_;
};

/// A range of page-locked host memory, which a Stream copies to and from without waiting.
class PinnedMemory {
 public:
  /// The memory is not initialised. Dropping it waits for the context's work, so no copy is cut short.
  PinnedMemory(const Context& context, std::size_t bytes);
  template <class T>
  PinnedMemory(const Context& context, const std::vector<T>& values)
      : PinnedMemory(context, values.size() * sizeof(T)) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::copy(values.begin(), values.end(), as<T>());
  }
  /// Whittle never frees borrowed memory. It does not lock its pages either.
  static PinnedMemory borrow(void* address, std::size_t bytes) { return {{std::shared_ptr<void>(), address}, bytes}; }

  void* handle() const { return handle_.get(); }
  /// The size is in bytes.
  std::size_t size() const { return size_; }
  template <class T>
  T* as() const {
    return static_cast<T*>(handle());
  }
  /// Returns a part of the memory, which keeps the whole alive.
  PinnedMemory slice(std::size_t offset, std::size_t bytes) const;

 private:
  PinnedMemory(std::shared_ptr<void> handle, std::size_t bytes) : handle_(std::move(handle)), size_(bytes) {}

  std::shared_ptr<void> handle_;
  std::size_t size_ = 0;
};

}  // namespace whittle
