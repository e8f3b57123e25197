// Swaps neighbouring tiles of a matrix, with the Tensor Memory Accelerator and clusters of two blocks.
// Usage: example-tma_cluster swap_tiles.cu

#include <numeric>

#include "example.hpp"

namespace {

constexpr unsigned kRows = 128;
constexpr unsigned kColumns = 256;
constexpr unsigned kTile = 32;

int swap_tiles(const whittle::Context& context, const char* file) {
  if (context.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) < 9) return kSkipped;
  const whittle::Kernel kernel = context.load(whittle::default_compiler().compile({.file = file})).kernel("swap_tiles");
  std::vector<float> values(size_t{kRows} * kColumns);
  std::iota(values.begin(), values.end(), 0.0F);
  const whittle::DeviceMemory in(context, values);
  const whittle::DeviceMemory out(context, in.size());

  const whittle::TensorMap tiles(in, {.shape = {kColumns, kRows}, .box = {kTile, kTile}});
  const whittle::Stream stream(context);
  stream.launch(kernel, {.grid = {kColumns / kTile, kRows / kTile}, .block = {kTile, kTile}, .cluster = 2}, tiles, out,
                kColumns);

  const std::vector<float> swapped = out.download<float>();
  size_t wrong = 0;
  for (size_t i = 0; i < values.size(); ++i) wrong += swapped[i] == values[i ^ kTile] ? 0U : 1U;
  std::printf("%zu elements, %zu wrong\n", values.size(), wrong);
  return wrong == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, swap_tiles); }
