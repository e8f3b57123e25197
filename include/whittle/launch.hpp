#pragma once

#include <cstddef>
#include <type_traits>

#include "whittle/error.hpp"
#include "whittle/image.hpp"
#include "whittle/memory.hpp"
#include "whittle/tensor_map.hpp"

namespace whittle {

/// An extent, from one to three integers of any type.
struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  constexpr Dim3() = default;
  template <class X, class Y = int, class Z = int,
            class = std::enable_if_t<std::is_integral_v<X> && std::is_integral_v<Y> && std::is_integral_v<Z>>>
  constexpr Dim3(X width, Y height = 1, Z depth = 1)  // NOLINT(google-explicit-constructor)
      : x(checked(width)), y(checked(height)), z(checked(depth)) {}

 private:
  template <class T>
  static constexpr unsigned checked(T extent) {
    if (static_cast<unsigned long long>(extent) > ~0U)
      throw Error(ErrorKind::usage, "an extent is negative or too large");
    return static_cast<unsigned>(extent);
  }
};

/// Fields are only ever added at the end.
struct LaunchConfig {
  Dim3 grid{};
  Dim3 block{};
  /// This is the dynamic shared memory. Whittle opts in to more than 48 KiB by itself.
  std::size_t shared_bytes = 0;
  /// This is the number of blocks in a cluster. 0 leaves it to the kernel.
  Dim3 cluster{0};
  bool cooperative = false;
  /// The kernel may start before the previous one in the stream ends (programmatic dependent launch).
  bool overlaps_previous = false;
};

/// One argument of a launch. It points to the value, which must live until the launch call returns.
/// Fields are only ever added at the end.
struct Argument {
  enum class Sign : unsigned char { unknown, is_signed, is_unsigned };

  const void* data = nullptr;
  std::size_t size = 0;
  ParameterKind kind = ParameterKind::unknown;
  bool may_be_address = false;  ///< The argument may be a CUdeviceptr, which C++ sees as an integer.
  Sign sign = Sign::unknown;    ///< This tells how to read an integer that is passed for one of another size.

  /// Describes an argument of this type, without a value.
  template <class T>
  static constexpr Argument of_type() {
    if constexpr (std::is_same_v<T, DeviceMemory> || std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
      return {nullptr, sizeof(void*), ParameterKind::pointer, false};
    } else if constexpr (std::is_same_v<T, TensorMap>) {
      return of_type<CUtensorMap>();
    } else if constexpr (std::is_enum_v<T>) {
      return {nullptr, sizeof(T), ParameterKind::integer, false};
    } else if constexpr (std::is_integral_v<T>) {
      return {nullptr, sizeof(T), ParameterKind::integer, std::is_same_v<T, CUdeviceptr>,
              std::is_signed_v<T> ? Sign::is_signed : Sign::is_unsigned};
    } else {
      static_assert(std::is_trivially_copy_constructible_v<T>, "a kernel's argument is copied byte by byte");
      return {nullptr, sizeof(T),
              std::is_floating_point_v<T> ? ParameterKind::floating_point : ParameterKind::aggregate, false};
    }
  }

  template <class T>
  static Argument of(const T& value) {
    Argument argument = of_type<T>();
    if constexpr (std::is_same_v<T, DeviceMemory> || std::is_same_v<T, TensorMap>) {
      argument.data = &value.handle();
    } else if constexpr (std::is_null_pointer_v<T>) {
      static constexpr CUdeviceptr kNull = 0;  // The bytes of a nullptr_t are unspecified.
      argument.data = &kNull;
    } else {
      argument.data = static_cast<const void*>(&value);
    }
    return argument;
  }
};

}  // namespace whittle
