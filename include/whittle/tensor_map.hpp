#pragma once

#include <cuda.h>

#include <cstdint>
#include <vector>

#include "whittle/memory.hpp"

namespace whittle {

/// Describes a tensor and the tiles in which it is copied. As in the driver and in PTX, every list starts with the
/// innermost dimension, so a row-major matrix has the shape {columns, rows}. Fields are only ever added at the end.
struct TensorLayout {
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  /// This is the tensor's extent in elements.
  std::vector<std::uint64_t> shape{};
  /// This is the extent of the tile that one instruction copies.
  std::vector<std::uint32_t> box{};
  /// These are the distances in bytes along every dimension but the first. If none is given, there is no padding.
  std::vector<std::uint64_t> strides{};
  /// A tile takes every so many elements along each dimension. If none is given, it takes them all.
  std::vector<std::uint32_t> element_strides{};
  CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMapL2promotion l2_promotion = CU_TENSOR_MAP_L2_PROMOTION_NONE;
  CUtensorMapFloatOOBfill out_of_bounds = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
};

/// A descriptor for the Tensor Memory Accelerator (TMA). It keeps its memory alive. As a kernel's argument it is a
/// CUtensorMap, which the kernel should declare `const __grid_constant__`.
class TensorMap {
 public:
  /// Throws a usage Error that names the rule which the layout breaks.
  TensorMap(DeviceMemory memory, const TensorLayout& layout);

  const CUtensorMap& handle() const { return handle_; }
  operator const CUtensorMap&() const { return handle_; }  // NOLINT(google-explicit-constructor): for a TypedKernel
  const DeviceMemory& memory() const { return memory_; }

 private:
  CUtensorMap handle_{};
  DeviceMemory memory_;
};

}  // namespace whittle
