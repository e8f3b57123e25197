#include "whittle/tensor_map.hpp"

#include "runtime/context_state.hpp"
#include "runtime/tensor_rules.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle {

TensorMap::TensorMap(DeviceMemory memory, const TensorLayout& layout) : memory_(std::move(memory)) {
  TensorLayout whole = runtime::checked_layout(layout, memory_.handle(), memory_.size());
  const Context& context = memory_.context();
  if (context.attribute(CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED) == 0)
    throw Error(ErrorKind::environment, concat("a tensor map needs sm_90 or later, and the GPU is ", context.arch()));
  runtime::check_tile_fits(
      whole, static_cast<size_t>(context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)));
  whole.strides.push_back(0);  // The driver wants an array even for a single dimension.
  runtime::CurrentContext(context)->cuTensorMapEncodeTiled(
      &handle_, whole.type, static_cast<cuuint32_t>(whole.shape.size()), memory_.as<void>(), whole.shape.data(),
      whole.strides.data(), whole.box.data(), whole.element_strides.data(), whole.interleave, whole.swizzle,
      whole.l2_promotion, whole.out_of_bounds);
}

}  // namespace whittle
