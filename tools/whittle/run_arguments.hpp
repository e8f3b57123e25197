#pragma once

#include <random>

#include "npy.hpp"
#include "whittle/image.hpp"

namespace whittle::cli {

/// A scalar's bytes, or what a buffer holds at first.
struct HostArgument {
  Array values;
  bool is_buffer = false;
  size_t repeats = 1;  ///< The buffer holds `values.bytes` this many times over.
  /// For a struct, these are C++ literals in place of `values`, since only the compiler knows its members' types.
  std::vector<std::string> members{};
};

/// Reads a .npy file, and converts its values if another type is `wanted`. Throws a usage Error.
Array read_array(const std::string& path, const std::optional<ElementType>& wanted);

/// Reads what was typed for a parameter: a number, `zeros:N`, `fill:N:V`, `range:N[:START[:STEP]]`,
/// `random:N[:LOW:HIGH]`, `null` or a .npy file. A prefix such as `f32:` gives a type that the signature does not.
/// Throws a usage Error.
HostArgument read_argument(std::string_view text, const Parameter& parameter, std::mt19937_64& random);

}  // namespace whittle::cli
