#pragma once

#include <cuda.h>

#include <memory>
#include <optional>
#include <vector>

#include "dtype.hpp"
#include "interpreter.hpp"

namespace whittle::python {

/// What a launch needs to know of an array, whichever protocol told it.
struct ArrayView {
  CUdeviceptr address = 0;
  size_t bytes = 0;
  Dtype dtype{};
  bool is_on_gpu = true;
  bool is_contiguous = true;
  bool is_read_only = false;
  std::optional<int> device{};
  /// This is its framework's current stream, with null for the default one.
  std::optional<CUstream> stream{};
  std::shared_ptr<void> owner{};  ///< This must be dropped with the GIL held.
};

/// Stands for an array that exists only when a traced function runs.
struct Placeholder {
  Dtype dtype;
  bool is_output = false;
  size_t bytes_to_zero = 0;
};

/// Marks an array that the kernel must not write.
struct ReadOnly {
  nb::object array;
};

/// One argument as Python gave it. It borrows the object.
struct Value {
  nb::handle object;
  std::optional<ArrayView> array{};
};

/// Reads the arguments of a launch. An array that offers only DLPack's Python protocol is made ready for `stream`, or
/// without that for the current stream of the other arrays.
std::vector<Value> read_values(nb::handle tuple, std::optional<CUstream> stream);

}  // namespace whittle::python
