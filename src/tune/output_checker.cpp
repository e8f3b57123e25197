#include "tune/output_checker.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

#include "runtime/context_state.hpp"
#include "support/text.hpp"

namespace whittle::tuner {
namespace {

constexpr uint64_t kNoMismatch = ~uint64_t{0};
constexpr unsigned kCheckerBlock = 256;

struct ComparedType {
  size_t size = 1;
  double rtol = 0;
};

ComparedType compared_type(Compare compare) {
  constexpr std::array<ComparedType, 5> kTypes{{{}, {2, 1e-2}, {2, 3e-2}, {4, 1e-4}, {8, 1e-9}}};
  return compare <= Compare::f64 ? kTypes.at(static_cast<size_t>(compare)) : ComparedType();
}

size_t element_count(const TuneOutput& output) { return output.memory.size() / compared_type(output.compare).size; }

LaunchConfig covering(size_t count, size_t most_blocks) {
  return {.grid = std::clamp<size_t>(count / kCheckerBlock, 1, most_blocks), .block = kCheckerBlock};
}

void check_output(const TuneOutput& output) {
  const auto refuse = [&](const auto&... cause) { return Error(ErrorKind::usage, concat(output.name, " ", cause...)); };
  const ComparedType type = compared_type(output.compare);
  if (output.memory.size() % type.size != 0 || output.memory.handle() % type.size != 0)
    throw refuse("does not consist of aligned values of ", type.size, " bytes");
  if (output.expected && output.expected->size() != output.memory.size())
    throw refuse("has ", output.memory.size(), " bytes, and its expected result has ", output.expected->size());
  if ((output.rtol || output.atol) && type.rtol == 0)
    throw refuse("has a tolerance, which needs a floating-point type");
  const bool is_valid = output.rtol.value_or(0) >= 0 && output.atol.value_or(0) >= 0;
  if (!is_valid) throw refuse("has a tolerance that is negative or not a number");
}

}  // namespace

std::string_view checker_source() {
  // `type` is a Compare.
  return R"(
struct Check { double rtol, atol; unsigned long long first_mismatch; };

__device__ double value_at(const void* data, int type, size_t i) {
  if (type == 1) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(((const unsigned short*)data)[i]));
    return value;
  }
  if (type == 2) return __uint_as_float(unsigned(((const unsigned short*)data)[i]) << 16);
  if (type == 3) return ((const float*)data)[i];
  return type == 4 ? ((const double*)data)[i] : ((const unsigned char*)data)[i];
}

extern "C" __global__ void compare(const void* values, const void* expected, int type, size_t count, Check* check) {
  const double rtol = check->rtol, atol = check->atol;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const double got = value_at(values, type, i), wanted = value_at(expected, type, i);
    const bool is_close = isfinite(got) && isfinite(wanted) && fabs(got - wanted) <= atol + rtol * fabs(wanted);
    if (is_close || got == wanted || (isnan(got) && isnan(wanted))) continue;
    atomicMin(&check->first_mismatch, i);
    return;
  }
}

extern "C" __global__ void mean_magnitude(const void* values, int type, size_t count, double* parts) {
  double part = 0;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const double value = value_at(values, type, i);
    if (isfinite(value)) part += fabs(value) / count;
  }
  parts[blockIdx.x * blockDim.x + threadIdx.x] = part;
}

extern "C" __global__ void read_value(const void* values, int type, size_t i, double* out) { *out = value_at(values, type, i); }
)";
}

OutputChecker::OutputChecker(const TuneRequest& request, const Compiler& compiler, Stream stream)
    : stream_(std::move(stream)),
      image_(
          compiler.compile_async(runtime::for_context({.source = std::string(checker_source())}, stream_.context()))),
      checks_(stream_.context(), std::vector(request.outputs.size(), Check{0, 0, kNoMismatch})),
      checks_on_device_(stream_.context(), checks_.size()),
      verdicts_(stream_.context(), checks_.size()) {
  const Context& context = stream_.context();
  context.synchronize();  // The caller's streams may still be writing the inputs.
  for (TuneOutput output : request.outputs) {
    if (output.name.empty()) output.name = concat("output ", outputs_.size() + 1);
    check_output(output);
    const DeviceMemory initial(context, output.memory.size());
    stream_.copy(initial, output.memory);
    const bool is_self_evident = output.compare == Compare::unchanged || output.compare == Compare::none;
    const bool has_reference = is_self_evident || output.expected;
    DeviceMemory expected = is_self_evident ? initial : DeviceMemory(context, initial.size());
    // The first comparison reads this even if there is no reference yet, so it must be initialised.
    if (!is_self_evident) stream_.copy(expected, output.expected.value_or(initial));
    outputs_.push_back({std::move(output), initial, std::move(expected), has_reference});
  }
  stream_.synchronize();
  if (!request.reference) return;
  request.reference(stream_);
  context.synchronize();
  adopt_reference();
}

void OutputChecker::load_kernels() {
  if (module_) return;
  module_ = stream_.context().load(image_.get());
  for (size_t i = 0; i < outputs_.size(); ++i) set_tolerances(i);
}

Kernel OutputChecker::kernel(std::string_view name) const {
  if (!module_) throw std::logic_error("the checker's kernels are not loaded");
  return module_->kernel(name);
}

void OutputChecker::restore() const {
  for (const Output& output : outputs_) stream_.copy(output.given.memory, output.initial);
}

void OutputChecker::compare() const {
  stream_.upload(checks_on_device_, checks_);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const TuneOutput& output = outputs_[i].given;
    if (output.compare == Compare::none) continue;
    stream_.launch(kernel("compare"), covering(element_count(output), 2048), output.memory, outputs_[i].expected,
                   static_cast<int>(output.compare), element_count(output),
                   checks_on_device_.slice(i * sizeof(Check), sizeof(Check)));
  }
  stream_.download(verdicts_, checks_on_device_);
}

std::string OutputChecker::value_in(const DeviceMemory& memory, Compare type, uint64_t index) const {
  const DeviceMemory value(stream_.context(), sizeof(double));
  stream_.launch(kernel("read_value"), {}, memory, static_cast<int>(type), index, value);
  stream_.synchronize();
  const double number = value.download<double>()[0];
  std::array<char, 32> digits{};
  const auto end = type == Compare::f64 ? std::to_chars(digits.begin(), digits.end(), number)
                                        : std::to_chars(digits.begin(), digits.end(), static_cast<float>(number));
  return {digits.data(), end.ptr};
}

std::string OutputChecker::mismatch() const {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const uint64_t index = verdicts_.as<Check>()[i].first_mismatch;
    const TuneOutput& output = outputs_[i].given;
    if (index == kNoMismatch || !outputs_[i].has_reference) continue;
    if (output.compare == Compare::unchanged) return concat(output.name, " was changed at byte ", index);
    return concat(output.name, " has ", value_in(output.memory, output.compare, index),
                  output.compare == Compare::exact ? " at byte " : " at element ", index, ", and should have ",
                  value_in(outputs_[i].expected, output.compare, index));
  }
  return {};
}

bool OutputChecker::needs_reference() const { return !std::ranges::all_of(outputs_, &Output::has_reference); }

void OutputChecker::adopt_reference() {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (std::exchange(outputs_[i].has_reference, true)) continue;
    stream_.copy(outputs_[i].expected, outputs_[i].given.memory);
    if (module_) set_tolerances(i);
  }
}

void OutputChecker::set_tolerances(size_t index) {
  const Output& output = outputs_[index];
  Check& check = checks_.as<Check>()[index];
  check.rtol = output.given.rtol.value_or(compared_type(output.given.compare).rtol);
  check.atol = output.given.atol.value_or(0);
  if (output.given.atol || check.rtol == 0 || !output.has_reference) return;
  // A fixed default would pass anything for results that are all tiny, and nothing for a large sum that cancels.
  const LaunchConfig config = covering(element_count(output.given), 128);
  const DeviceMemory parts(stream_.context(), sizeof(double) * config.grid.x * config.block.x);
  stream_.launch(kernel("mean_magnitude"), config, output.expected, static_cast<int>(output.given.compare),
                 element_count(output.given), parts);
  stream_.synchronize();
  const std::vector<double> values = parts.download<double>();
  check.atol = check.rtol * std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace whittle::tuner
