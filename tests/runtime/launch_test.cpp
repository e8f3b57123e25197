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

TEST_F(Gpu, ACapturedGraphReplaysAndPollingDoesNotSpoilIt) {
  const Kernel add = jit("__global__ void add(int* out) { ++*out; }", "add");
  const Stream stream(context(), {.tracking = Tracking::exact});
  const Stream other(context());
  const DeviceMemory out(context(), std::vector{0});
  other.launch(add, {}, out);
  other.synchronize();
  const Graph graph = stream.capture([&] {
    for (int i = 0; i < 100; ++i) stream.launch(add, {}, out);
    EXPECT_EQ(stream.queue().pending, 0);
    EXPECT_EQ(other.queue().pending, 0);
  });
  EXPECT_EQ(graph.node_count(), 100);
  stream.launch(graph);
  stream.launch(graph);
  EXPECT_EQ(out.download<int>()[0], 201);

  // The same where somebody else began the capture, in the strictest mode.
  const toolkit::Driver& driver = toolkit::Driver::get();
  context().make_current();
  other.launch(add, {}, out);
  driver.cuStreamBeginCapture(stream.handle(), CU_STREAM_CAPTURE_MODE_GLOBAL);
  for (int i = 0; i < 100; ++i) stream.launch(add, {}, out);
  stream.queue();
  other.queue();
  CUgraph captured = nullptr;
  ASSERT_EQ(driver.cuStreamEndCapture.attempt(stream.handle(), &captured), CUDA_SUCCESS);
  driver.cuGraphDestroy(captured);
  EXPECT_TRUE(stream.wait_below(1, std::chrono::seconds(5)));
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
