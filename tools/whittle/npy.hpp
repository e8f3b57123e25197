#pragma once

#include <string>
#include <vector>

#include "element.hpp"

namespace whittle::cli {

/// Values in C order and in the host's byte order.
struct Array {
  ElementType type;
  std::vector<size_t> shape;
  std::string bytes;

  size_t count() const { return bytes.size() / type.size; }
  std::string_view at(size_t i) const { return std::string_view(bytes).substr(i * type.size, type.size); }
};

/// Reads NumPy's .npy format, in either byte order and either element order. Throws a usage Error that names `origin`.
Array parse_npy(std::string_view file, std::string_view origin);
/// bf16, which NumPy lacks, is written as f32.
std::string to_npy(const Array& array);

}  // namespace whittle::cli
