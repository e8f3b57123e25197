// Finds the fastest tiling of a matrix multiply. A second run finds the winner stored.
// Usage: example-tuning matmul.cu

#include <algorithm>

#include "example.hpp"

namespace {

constexpr int kSize = 256;

int tune_matmul(const whittle::Context& context, const char* file) {
  const whittle::DeviceMemory a(context, std::vector(size_t{kSize} * kSize, 0.5F));
  const whittle::DeviceMemory c(context, std::vector(size_t{kSize} * kSize, 0.0F));
  const auto launch = [&](const whittle::Stream& stream, const whittle::Kernel& kernel, const whittle::Variant& v) {
    const whittle::Dim3 grid(kSize / (v["BLOCK_X"] * v["WORK"]), kSize / (v["BLOCK_Y"] * v["WORK"]));
    stream.launch(kernel, {.grid = grid, .block = {v["BLOCK_X"], v["BLOCK_Y"]}}, a, a, c, kSize);
  };
  const whittle::Tuning best = whittle::tune({
      .request = {.file = file},
      .space = {{"BLOCK_X", {16, 32}}, {"BLOCK_Y", {4, 8, 16}}, {"WORK", {1, 2, 4}}, {"DEPTH", {8, 16}}},
      .constraint = [](const whittle::Variant& v) { return v["BLOCK_X"] * v["BLOCK_Y"] <= 256; },
      .launch = launch,
      .outputs = {{c, whittle::Compare::f32}},
      .problem = "n=" + std::to_string(kSize),
  });
  std::printf("%s: %.1f us%s\n", best.winner.label().c_str(), best.seconds * 1e6, best.was_stored ? ", stored" : "");

  launch(whittle::Stream(context), best.kernel, best.winner);
  return std::ranges::all_of(c.download<float>(), [](float value) { return value == 0.25F * kSize; }) ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, tune_matmul); }
