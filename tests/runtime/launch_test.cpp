#include <future>

#include "demo/examples.hpp"
#include "helpers.hpp"
#include "toolkit/driver.hpp"
#include "whittle/example_kernels.hpp"

namespace whittle::testing {
namespace {

constexpr const char* kScale =
    "template <class T> __global__ void scale(T* data, int n, T factor) { if (threadIdx.x < n) data[threadIdx.x] *= "
    "factor; }";

TEST_F(Gpu, ExamplesGiveTheCpusResultsThroughSlicedHeaders) {
  const Stream stream(context());
  for (const demo::Example& example : demo::examples()) {
    const Image image = default_compiler().compile({.source = std::string(cli::example_kernels().at(example.file))});
    EXPECT_EQ(image.report().header_mode, HeaderMode::sliced);
    EXPECT_TRUE(example.gives_right_results(context().load(image).kernel(example.kernel), stream)) << example.file;
  }
}

TEST_F(Gpu, WrongArgumentsAreRefusedByName) {
  const Kernel scale = jit(kScale, "scale<float>");
  const Stream stream(context());
  const DeviceMemory data(context(), std::vector<float>{1, 2});
  EXPECT_TRUE(fails_with(ErrorKind::usage, "'float factor' needs a 4-byte float",
                         [&] { stream.launch(scale, {}, data, 2, 3.0); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "takes 3 arguments", [&] { scale.typed<float*, int>(); }));
  stream.launch(scale.typed<float*, int, float>(), {.block = 2}, data.as<float>(), 2, 3);
  EXPECT_EQ(data.download<float>(), (std::vector<float>{3, 6}));
  EXPECT_TRUE(fails_with(ErrorKind::driver, "at most 1024 threads",
                         [&] { stream.launch(scale, {.block = 2048}, data, 2, 1.0F); }));
}

TEST_F(Gpu, MemoryPassesForATypedPointerAndALiteralForASize) {
  const Kernel add =
      jit("__global__ void add(long* out, const long* in, size_t n) { *out += n + (in ? *in : 0); }", "add");
  const auto typed = add.typed<long*, const long*, size_t>();  // NOLINT(google-runtime-int)
  const Stream stream(context());
  const DeviceMemory out(context(), std::vector<int64_t>{0});
  stream.launch(add, {}, out, nullptr, 1024);
  stream.launch(typed, {}, out, out, 1);
  EXPECT_TRUE(stream.try_launch(typed, {}, out.as<int64_t>(), nullptr, 2));
  stream.launch(typed, {}, out, {}, 3);
  EXPECT_EQ(out.download<int64_t>()[0], 2054);
}

TEST_F(Gpu, ARefusedLaunchNamesTheLimit) {
  const Kernel idle = jit("__global__ void idle() {}", "idle");
  const Stream stream(context());
  const auto refuses = [&](const Kernel& kernel, const LaunchConfig& config, std::string_view cause) {
    return fails_with(ErrorKind::driver, cause, [&] { stream.launch(kernel, config); });
  };
  EXPECT_TRUE(refuses(idle, {.grid = 0}, "grid.x must be from 1 to 2147483647"));
  EXPECT_TRUE(refuses(idle, {.grid = {1, 70'000}}, "grid.y must be from 1 to 65535"));
  EXPECT_TRUE(refuses(idle, {.block = {1, 1, 128}}, "block.z must be from 1 to 64"));
  EXPECT_TRUE(refuses(idle, {.grid = 1'000'000, .cooperative = true}, "must be resident all at once"));
  if (context().attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == 0) return;
  EXPECT_TRUE(refuses(idle, {.grid = 5, .cluster = 2}, "the cluster of 2x1x1 does not divide the grid along x"));
  EXPECT_TRUE(refuses(idle, {.grid = 64, .cluster = 64}, "a cluster of 64 blocks is more than"));
  const Kernel pairs = jit("__global__ void __cluster_dims__(1, 2, 1) pairs() {}", "pairs");
  EXPECT_TRUE(refuses(pairs, {.grid = {2, 3}}, "does not divide the grid along y"));
  EXPECT_TRUE(refuses(pairs, {.grid = {4, 4}, .cluster = 4}, "declared with a cluster of 1x2x1"));
}

TEST_F(Gpu, AThreadWithoutAContextCanLaunchAndIsLeftWithout) {
  const Kernel scale = jit(kScale, "scale<int>");
  const DeviceMemory data(context(), std::vector{21});
  std::async(std::launch::async, [&] {
    Stream(context()).launch(scale, {}, data, 1, 2);
    CUcontext current = nullptr;
    toolkit::Driver::get().cuCtxGetCurrent(&current);
    EXPECT_EQ(current, nullptr);
  }).get();
  EXPECT_EQ(data.download<int>()[0], 42);
}

TEST_F(Gpu, SharedMemoryAbove48KibIsOptedIntoWithTheStaticPartCounted) {
  const Kernel kernel = jit(R"(__global__ void k(int* out, int last) {
    __shared__ volatile int fixed[8192]; extern __shared__ volatile int more[];
    fixed[*out] = 1; more[last] = 2; *out = fixed[0] + more[last]; })",
                            "k");
  const Stream stream(context());
  for (const int bytes : {24 << 10, 30 << 10}) {
    const DeviceMemory out(context(), std::vector{0});
    stream.launch(kernel, {.shared_bytes = static_cast<size_t>(bytes)}, out, bytes / 4 - 1);
    EXPECT_EQ(out.download<int>()[0], 3);
  }
  EXPECT_TRUE(fails_with(ErrorKind::usage, "a block has at most",
                         [&] { stream.launch(kernel, {.shared_bytes = 1 << 20}, nullptr, 0); }));
  EXPECT_GT(kernel.max_blocks_per_multiprocessor(32), kernel.max_blocks_per_multiprocessor(32, 30 << 10));
  EXPECT_EQ(kernel.attributes().shared_bytes, 32 << 10);
}

TEST_F(Gpu, CooperativeLaunchSynchronisesTheGrid) {
  const Kernel kernel = jit(R"(#include <cooperative_groups.h>
    __global__ void k(int* count) { atomicAdd(count, 1); cooperative_groups::this_grid().sync(); atomicMin(count + 1, *count); })",
                            "k");
  const Occupancy shape = kernel.best_occupancy();
  const DeviceMemory count(context(), std::vector{0, 1 << 30});
  Stream(context()).launch(kernel, {.grid = shape.grid, .block = shape.block, .cooperative = true}, count);
  EXPECT_EQ(count.download<int>()[1], shape.grid * shape.block);
}

TEST_F(Gpu, ClustersAndDependentLaunchesWork) {
  if (context().attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == 0) GTEST_SKIP() << "this GPU has no clusters";
  const Module module = context().load(default_compiler().compile({.source = R"(#include <cooperative_groups.h>
    __global__ void size(int* out) { *out = cooperative_groups::this_cluster().num_blocks(); }
    __global__ void first(volatile int* out) {
      asm volatile("griddepcontrol.launch_dependents;");
      for (long long start = clock64(); out[1] == 0 && clock64() - start < 2'000'000'000;) {}
      out[0] = out[1];
    }
    __global__ void second(volatile int* out) { out[1] = 7; })"}));
  const Stream stream(context(), {.tracking = Tracking::off});
  const DeviceMemory out(context(), std::vector{0, 0});
  const LaunchConfig config{.grid = 8, .cluster = 4};
  EXPECT_GT(module.kernel("size").max_active_clusters(config), 0);
  stream.launch(module.kernel("size"), config, out);
  EXPECT_EQ(out.download<int>()[0], 4);
  const Kernel second = module.kernel("second");
  stream.launch(module.kernel("first"), {}, out);
  stream.launch(second, {.overlaps_previous = true}, out);
  EXPECT_EQ(out.download<int>()[0], 7) << "the second kernel did not start while the first ran";
}

TEST_F(Gpu, LinkedImagesCallEachOtherWithAndWithoutLto) {
  for (const Emit emit : {Emit::cubin, Emit::ltoir}) {
    const auto part = [emit](const char* source, std::vector<std::string> kernels) {
      return default_compiler().compile(
          {.source = source, .kernels = std::move(kernels), .emit = emit, .options = {"-rdc=true"}});
    };
    const Image linked = default_compiler().link(
        {.images = {part("__device__ int f(int); __global__ void k(int* p) { *p = f(*p); }", {"k"}),
                    part("__device__ int f(int x) { return 3 * x; }", {})}});
    const DeviceMemory value(context(), std::vector{5});
    const Kernel kernel = context().load(linked).kernel("k");
    Stream(context()).launch(kernel, {}, value);
    EXPECT_EQ(value.download<int>()[0], 15);
    EXPECT_EQ(kernel.signature().substr(0, 6), "k(int*");
  }
}

TEST_F(Gpu, AKernelLaunchesKernels) {
  const Image image = default_compiler().compile({.source = R"(
    __global__ void child(int* out) { atomicAdd(out, 1); }
    __global__ void parent(int* out) { child<<<2, 3>>>(out); })",
                                                  .options = {"-rdc=true"}});
  EXPECT_EQ(image.report().header_mode, HeaderMode::sliced);
  const DeviceMemory out(context(), std::vector{0});
  Stream(context()).launch(
      context().load(default_compiler().link({.images = {image}, .device_runtime = true})).kernel("parent"), {}, out);
  EXPECT_EQ(out.download<int>()[0], 6);
}

}  // namespace
}  // namespace whittle::testing
