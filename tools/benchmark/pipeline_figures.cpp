#include <array>
#include <functional>

#include "figures.hpp"
#include "support/samples.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "toolkit/driver.hpp"
#include "whittle/terminal.hpp"
#include "whittle/whittle.hpp"

namespace whittle::benchmark {
namespace {

constexpr size_t kMatrices = 48;
constexpr unsigned kMatrixSize = 1024;
constexpr size_t kMatrixBytes = size_t{kMatrixSize} * kMatrixSize * sizeof(float);
constexpr unsigned kTilesAcross = kMatrixSize / 64;

/// This is one stream, with the matrices that it works on.
struct Lane {
  explicit Lane(const Context& context) : stream(context), a(context, kMatrixBytes), c(context, kMatrixBytes) {}

  Stream stream;
  DeviceMemory a;
  DeviceMemory c;
};

}  // namespace

Figures measure_pipeline() {
  const Context context = Context::primary();
  context.make_current();
  const toolkit::Driver& driver = toolkit::Driver::get();
  const Request request{.file = kMatmulFile, .defines = {"BLOCK_X=16", "BLOCK_Y=16", "WORK=4", "DEPTH=16"}};
  const Kernel matmul = context.load(default_compiler().compile(request)).kernel("matmul");
  const DeviceMemory b(context, std::vector(kMatrixBytes / sizeof(float), 1.0F));
  const PinnedMemory inputs(context, std::vector(kMatrices * kMatrixBytes / sizeof(float), 1.0F));
  const PinnedMemory outputs(context, inputs.size());
  const std::array lanes{Lane(context), Lane(context), Lane(context)};

  const auto through_driver = [&](size_t offset, const Lane& lane) {
    CUstream stream = lane.stream.handle();
    std::array pointers{lane.a.handle(), b.handle(), lane.c.handle()};
    unsigned size = kMatrixSize;
    std::array<void*, 4> arguments{pointers.data(), &pointers[1], &pointers[2], &size};
    driver.cuMemcpyHtoDAsync(lane.a.handle(), inputs.as<char>() + offset, kMatrixBytes, stream);
    driver.cuLaunchKernel(matmul.handle(), kTilesAcross, kTilesAcross, 1, 16, 16, 1, 0, stream, arguments.data(),
                          nullptr);
    driver.cuMemcpyDtoHAsync(outputs.as<char>() + offset, lane.c.handle(), kMatrixBytes, stream);
  };
  const auto through_whittle = [&](size_t offset, const Stream& stream, const DeviceMemory& a, const DeviceMemory& c) {
    stream.upload(a, inputs.slice(offset, kMatrixBytes));
    stream.launch(matmul, {.grid = {kTilesAcross, kTilesAcross}, .block = {16, 16}}, a, b, c, kMatrixSize);
    stream.download(outputs.slice(offset, kMatrixBytes), c);
  };
  const std::vector<std::function<void(size_t, const Lane&)>> ways{
      through_driver, [&](size_t offset, const Lane& lane) { through_whittle(offset, lane.stream, lane.a, lane.c); },
      [&](size_t offset, const Lane& lane) {
        through_whittle(offset, lane.stream, lane.stream.allocate(kMatrixBytes), lane.stream.allocate(kMatrixBytes));
      }};
  std::vector<std::vector<double>> samples(ways.size());
  for (size_t round = 0; round < 41 * ways.size(); ++round) {
    const size_t way = (round + round / ways.size()) % ways.size();
    const Stopwatch stopwatch;
    for (size_t i = 0; i < kMatrices; ++i) ways[way](i * kMatrixBytes, lanes.at(i % lanes.size()));
    context.synchronize();
    samples[way].push_back(stopwatch.seconds());
  }
  const double raw = median(samples[0]);
  const auto over_raw = [&](const std::string& what, size_t way) {
    const double percent = 100 * (median(samples[way]) / raw - 1);
    return Figure{what, cli::fixed(percent, 1) + "%", "5%", percent <= 5};
  };
  return {{concat("upload, multiply and download ", kMatrices, " matrices, raw driver"), cli::milliseconds(raw)},
          over_raw("Whittle over that", 1),
          over_raw("the same, with Stream::allocate for each matrix", 2)};
}

}  // namespace whittle::benchmark
