#include "examples.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <random>

namespace whittle::demo {
namespace {

constexpr int kBlock = 256;

std::vector<float> random_floats(size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<float> values(count);
  std::ranges::generate(values, [&engine] { return std::uniform_real_distribution<float>(0.25F, 2)(engine); });
  return values;
}

bool is_close(const std::vector<float>& got, const std::vector<float>& wanted) {
  return std::ranges::equal(got, wanted, [](float a, float b) { return std::abs(a - b) <= 1e-4F * (1 + std::abs(b)); });
}

bool check_saxpy(const Kernel& kernel, const Stream& stream) {
  constexpr int kCount = 100'000;
  const std::vector<float> x = random_floats(kCount, 1);
  std::vector<float> y = random_floats(kCount, 2);
  const DeviceMemory device_x(stream.context(), x);
  const DeviceMemory device_y(stream.context(), y);
  stream.launch(kernel, {.grid = kCount / kBlock + 1, .block = kBlock}, 2.5F, device_x, device_y, kCount);
  std::ranges::transform(x, y, y.begin(), [](float a, float b) { return 2.5F * a + b; });
  return is_close(device_y.download<float>(), y);
}

bool check_maximum(const Kernel& kernel, const Stream& stream) {
  constexpr int kCount = 1'000'003;
  std::vector<int> values(kCount);
  std::ranges::transform(random_floats(kCount, 3), values.begin(), [](float v) { return static_cast<int>(-1e8F * v); });
  const DeviceMemory input(stream.context(), values);
  const DeviceMemory result(stream.context(), std::vector{INT_MIN});
  stream.launch(kernel, {.grid = 64, .block = kBlock}, input, result, kCount);
  return result.download<int>()[0] == std::ranges::max(values);
}

bool check_sort(const Kernel& kernel, const Stream& stream) {
  constexpr size_t kCount = 1024;
  std::vector<float> keys = random_floats(kCount, 4);
  const DeviceMemory device_keys(stream.context(), keys);
  stream.launch(kernel, {.grid = 1, .block = kCount, .shared_bytes = kCount * sizeof(float)}, device_keys);
  std::ranges::sort(keys);
  return device_keys.download<float>() == keys;
}

bool check_nbody(const Kernel& kernel, const Stream& stream) {
  constexpr size_t kCount = 500;
  constexpr float kStep = 0.01F;
  const std::vector<float> bodies = random_floats(4 * kCount, 5);
  std::vector<float> velocities = random_floats(4 * kCount, 6);
  const DeviceMemory device_bodies(stream.context(), bodies);
  const DeviceMemory device_velocities(stream.context(), velocities);
  const DeviceMemory device_moved(stream.context(), device_bodies.size());
  stream.launch(kernel, {.grid = 2, .block = kBlock}, device_bodies, device_velocities, device_moved, kStep,
                int{kCount});
  std::vector<float> moved = bodies;
  for (size_t i = 0; i < bodies.size(); i += 4) {
    for (size_t j = 0; j < bodies.size(); j += 4) {
      const float distance =
          std::hypot(bodies[j] - bodies[i], bodies[j + 1] - bodies[i + 1], bodies[j + 2] - bodies[i + 2]);
      const float pull = kStep * bodies[j + 3] / std::pow(distance * distance + 0.01F, 1.5F);
      for (size_t axis = 0; axis < 3; ++axis) velocities[i + axis] += pull * (bodies[j + axis] - bodies[i + axis]);
    }
    for (size_t axis = 0; axis < 3; ++axis) moved[i + axis] += kStep * velocities[i + axis];
    velocities[i + 3] = 0;
  }
  return is_close(device_moved.download<float>(), moved) && is_close(device_velocities.download<float>(), velocities);
}

bool check_transpose(const Kernel& kernel, const Stream& stream) {
  constexpr size_t kSide = 256;
  const std::vector<float> matrix = random_floats(kSide * kSide, 7);
  const DeviceMemory input(stream.context(), matrix);
  const DeviceMemory output(stream.context(), input.size());
  stream.launch(kernel, {.grid = {kSide / 32, kSide / 32}, .block = {32, 32}}, input, output, int{kSide});
  std::vector<float> transposed(matrix.size());
  for (size_t i = 0; i < matrix.size(); ++i) transposed[i % kSide * kSide + i / kSide] = matrix[i];
  return output.download<float>() == transposed;
}

bool check_block_sum(const Kernel& kernel, const Stream& stream) {
  constexpr size_t kBlocks = 100;
  const std::vector<float> values = random_floats(kBlocks * kBlock, 8);
  const DeviceMemory input(stream.context(), values);
  const DeviceMemory output(stream.context(), kBlocks * sizeof(float));
  stream.launch(kernel, {.grid = kBlocks, .block = kBlock}, input, output);
  std::vector<float> sums;
  for (auto block = values.begin(); block != values.end(); block += kBlock)
    sums.push_back(std::accumulate(block, block + kBlock, 0.0F));
  return is_close(output.download<float>(), sums);
}

}  // namespace

const std::vector<Example>& examples() {
  static const std::vector<Example> all{{"saxpy.cu", "saxpy", check_saxpy},
                                        {"maximum.cu", "maximum", check_maximum},
                                        {"sort.cu", "sort", check_sort},
                                        {"nbody.cu", "nbody", check_nbody},
                                        {"transpose.cu", "transpose", check_transpose},
                                        {"block_sum.cu", "block_sum", check_block_sum}};
  return all;
}

}  // namespace whittle::demo
