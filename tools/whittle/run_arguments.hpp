#pragma once

#include <random>

#include "npy.hpp"
#include "whittle/image.hpp"

namespace whittle::cli {

/// A scalar's bytes, or what a buffer holds at first.
struct HostArgument {
  Array values;
  bool is_buffer = false;
};

/// Reads what was typed for a parameter: a number, `zeros:N`, `fill:N:V`, `range:N[:START[:STEP]]`,
/// `random:N[:LOW:HIGH]`, `null` or a .npy file. A prefix such as `f32:` gives a type that the signature does not.
/// Throws a usage Error.
HostArgument read_argument(std::string_view text, const Parameter& parameter, std::mt19937_64& random);

/// Shows the first and last few values, with the least, the greatest and the sum.
std::string summarize(const Array& array);

}  // namespace whittle::cli
