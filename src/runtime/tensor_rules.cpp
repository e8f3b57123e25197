#include "runtime/tensor_rules.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::runtime {
namespace {

struct TensorElement {
  uint64_t bits;
  bool is_float = false;
  bool is_padded = false;  ///< Sixteen values of 4 or 6 bits take up 16 bytes of shared memory.
};

/// These are in the order of CUtensorMapDataType, whose last three values the headers of CUDA 12.0 lack.
constexpr std::array<TensorElement, 16> kTensorElements{{{8},
                                                         {16},
                                                         {32},
                                                         {32},
                                                         {64},
                                                         {64},
                                                         {16, true},
                                                         {32, true},
                                                         {64, true},
                                                         {16, true},
                                                         {32, true},
                                                         {32, true},
                                                         {32, true},
                                                         {4},
                                                         {4, false, true},
                                                         {6, false, true}}};

void require_rule(bool holds, const auto&... rule) {
  if (!holds) throw Error(ErrorKind::usage, concat("cannot make the tensor map: ", rule...));
}

void require_each(const auto& values, std::string_view field, size_t count, uint64_t most) {
  require_rule(values.size() == count, field, " has ", values.size(), " values, and needs one for each of the ", count,
               " dimensions");
  for (size_t i = 0; i < count; ++i)
    require_rule(values[i] >= 1 && values[i] <= most, field, "[", i, "] is ", values[i], ", and must be from 1 to ",
                 most);
}

void check_box(const TensorLayout& layout, const TensorElement& element) {
  if (element.is_padded) {
    require_rule(layout.box[0] == 128, "box[0] is ", layout.box[0], ", and must be 128 for this packed type");
    require_rule(layout.shape[0] % 128 == 0, "shape[0] is ", layout.shape[0],
                 ", and must be a multiple of 128 for this packed type");
  }
  require_rule(layout.shape[0] * element.bits % 8 == 0, "shape[0] is odd, and must be even for this packed type");
  // The driver's manual asks for this only without interleave, but the driver always does.
  const uint64_t row_bits = layout.box[0] * element.bits;
  const std::string row = concat("box[0] is ", layout.box[0], " elements or ", row_bits / 8, " bytes");
  require_rule(row_bits % 128 == 0, row, ", and must be a multiple of 16 bytes");
  if (layout.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) {
    require_rule(layout.shape.size() >= 3, "an interleaved tensor needs at least 3 dimensions");
    require_rule(layout.interleave != CU_TENSOR_MAP_INTERLEAVE_32B || layout.swizzle == CU_TENSOR_MAP_SWIZZLE_32B,
                 "an interleave of 32 bytes needs the swizzle of 32 bytes");
    return;
  }
  if (layout.swizzle == CU_TENSOR_MAP_SWIZZLE_NONE) return;
  const uint64_t span = uint64_t{16} << std::min<unsigned>(layout.swizzle, CU_TENSOR_MAP_SWIZZLE_128B);
  require_rule(row_bits / 8 <= span, row, ", and may be at most the swizzle's ", span, " bytes");
}

/// Fills in the strides of a tensor without padding, and returns the bytes from its first element to the end of its
/// last. A long double cannot overflow here, and is exact for any size that memory can have.
long double check_strides(TensorLayout& layout, const TensorElement& element, uint64_t alignment) {
  constexpr uint64_t kStrideLimit = uint64_t{1} << 40U;
  const size_t count = layout.shape.size() - 1;
  const bool is_dense = layout.strides.empty();
  require_rule(is_dense || layout.strides.size() == count, "strides has ", layout.strides.size(), " values, and needs ",
               count, ", since the first dimension has none");
  const uint64_t row_bytes = layout.shape[0] * element.bits / 8;
  auto extent = static_cast<long double>(row_bytes);
  for (size_t i = 0; i < count; ++i) {
    if (is_dense) layout.strides.push_back(static_cast<uint64_t>(std::min<long double>(extent, kStrideLimit)));
    const uint64_t stride = layout.strides[i];
    require_rule(stride < kStrideLimit, "strides[", i, "] must be less than 2^40 bytes");
    require_rule(stride % alignment == 0, "strides[", i, "] is ", stride, " bytes, and must be a multiple of ",
                 alignment, is_dense ? "; pad the rows, and give their strides" : "");
    extent += static_cast<long double>(stride) * static_cast<long double>(layout.shape[i + 1] - 1);
  }
  return extent;
}

}  // namespace

TensorLayout checked_layout(TensorLayout layout, CUdeviceptr address, size_t bytes) {
  const auto type = static_cast<size_t>(layout.type);
  require_rule(type < kTensorElements.size(), "the type ", type, " is not known");
  const TensorElement& element = kTensorElements.at(type);
  const size_t rank = layout.shape.size();
  require_rule(rank >= 1 && rank <= 5, "shape has ", rank, " dimensions, and must have 1 to 5");
  if (layout.element_strides.empty()) layout.element_strides.assign(rank, 1);
  require_each(layout.shape, "shape", rank, uint64_t{1} << 32U);
  require_each(layout.box, "box", rank, 256);
  require_each(layout.element_strides, "element_strides", rank, 8);
  check_box(layout, element);
  require_rule(element.is_float || layout.out_of_bounds == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
               "only a floating-point type can have NaN out of bounds");
  const uint64_t alignment = element.is_padded || layout.interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : 16;
  require_rule(address % alignment == 0, "the memory's address must be a multiple of ", alignment);
  const long double extent = check_strides(layout, element, alignment);
  require_rule(extent <= static_cast<long double>(bytes), "the tensor spans ",
               static_cast<uint64_t>(std::min(extent, 0x1p63L)), " bytes, and its memory has only ", bytes);
  return layout;
}

void check_tile_fits(const TensorLayout& layout, size_t shared_bytes) {
  uint64_t bits = kTensorElements.at(layout.type).bits;
  for (size_t i = 0; i < layout.box.size(); ++i) bits *= layout.box[i] / layout.element_strides[i];
  require_rule(bits / 8 <= shared_bytes, "the box takes ", bits / 8, " bytes, and must fit the ", shared_bytes,
               " bytes of a multiprocessor's shared memory");
}

}  // namespace whittle::runtime
