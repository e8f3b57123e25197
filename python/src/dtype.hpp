#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace whittle::python {

/// The type of an array's elements, with DLPack's numbers.
struct Dtype {
  enum Code : uint8_t { kInt, kUint, kFloat, kOpaque, kBfloat, kComplex, kBool, kFloat8E4m3 = 10, kFloat8E5m2 = 12 };

  uint8_t code = kOpaque;
  size_t bits = 0;

  bool operator==(const Dtype&) const = default;

  /// Each of these gives an opaque type for what it does not know. The first reads a name such as "float32".
  static Dtype from_name(std::string_view name);
  /// Reads text of the array interface, such as "<f4".
  static Dtype from_typestr(std::string_view text);
  std::string name() const;
};

/// What a C++ type is made of. A float4 has four lanes of float32.
struct Components {
  Dtype dtype;
  size_t lanes = 1;

  /// Returns nothing for void and for a struct of the user's.
  static std::optional<Components> of(std::string_view type);
};

}  // namespace whittle::python
