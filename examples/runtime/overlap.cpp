// Multiplies a batch of matrices by one that stays on the GPU, while others of the batch are being copied.
// Usage: example-overlap matmul.cu

#include <algorithm>

#include "example.hpp"

namespace {

constexpr int kSize = 256;
constexpr size_t kElements = size_t{kSize} * kSize;
constexpr size_t kBytes = kElements * sizeof(float);
constexpr size_t kBatch = 12;

int overlap(const whittle::Context& context, const char* file) {
  const whittle::Image image = whittle::default_compiler().compile(
      {.file = file, .defines = {"BLOCK_X=16", "BLOCK_Y=16", "WORK=4", "DEPTH=16"}});
  const whittle::Kernel matmul = context.load(image).kernel("matmul");
  const whittle::DeviceMemory b(context, std::vector(kElements, 2.0F));
  const whittle::PinnedMemory inputs(context, kBatch * kBytes);
  const whittle::PinnedMemory outputs(context, kBatch * kBytes);
  for (size_t i = 0; i < kBatch; ++i) std::fill_n(inputs.as<float>() + i * kElements, kElements, static_cast<float>(i));

  const std::vector streams{whittle::Stream(context), whittle::Stream(context), whittle::Stream(context)};
  for (size_t i = 0; i < kBatch; ++i) {
    const whittle::Stream& stream = streams[i % streams.size()];
    const whittle::DeviceMemory a = stream.allocate(kBytes);
    const whittle::DeviceMemory c = stream.allocate(kBytes);
    stream.upload(a, inputs.slice(i * kBytes, kBytes));
    stream.launch(matmul, {.grid = {kSize / 64, kSize / 64}, .block = {16, 16}}, a, b, c, kSize);
    stream.download(outputs.slice(i * kBytes, kBytes), c);
  }
  context.synchronize();

  size_t wrong = 0;
  for (size_t i = 0; i < kBatch * kElements; ++i)
    wrong += outputs.as<float>()[i] == inputs.as<float>()[i] * 2 * kSize ? 0U : 1U;
  std::printf("%zu products, %zu wrong elements\n", kBatch, wrong);
  return wrong == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, overlap); }
