#include "helpers.hpp"
#include "toolkit/driver.hpp"

namespace whittle::testing {
namespace {

constexpr const char* kAddAmount = "__global__ void add(long* out, size_t amount) { *out += amount; }";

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

TEST_F(Gpu, AGraphTakesNewArguments) {
  const Kernel add = jit(kAddAmount, "add");
  const Stream stream(context());
  const Stream side(context());
  const Event event(context());
  const DeviceMemory first(context(), std::vector<int64_t>{0});
  const DeviceMemory second(context(), std::vector<int64_t>{0});
  const Graph graph = stream.capture([&] {
    stream.fill(first, 0);
    stream.launch(add, {}, first, 1);
    stream.record(event);
    side.wait(event);
    side.launch(add, {}, first, 10);
    side.record(event);
    stream.wait(event);
  });
  ASSERT_EQ(graph.launch_count(), 2);
  EXPECT_EQ(side.queue().submitted, 0) << "a stream that joins a capture runs nothing";
  stream.launch(graph);
  graph.set_arguments(1, second, 200);
  EXPECT_EQ(first.download<int64_t>()[0], 11);
  stream.launch(graph);
  EXPECT_EQ(first.download<int64_t>()[0], 1);
  EXPECT_EQ(second.download<int64_t>()[0], 200);
  EXPECT_TRUE(fails_with(ErrorKind::usage, "needs a 8-byte integer", [&] { graph.set_arguments(0, first, 1.5); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "has no launch 2", [&] { graph.set_arguments(2, first, 1); }));
}

TEST_F(Gpu, NewArgumentsLeaveAGraphsClusterAsItWas) {
  if (context().attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == 0) GTEST_SKIP() << "this GPU has no clusters";
  const Kernel size = jit("__global__ void size(int* out) { *out = __clusterSizeInBlocks(); }", "size");
  const Stream stream(context());
  const DeviceMemory out(context(), std::vector{0});
  const Graph graph = stream.capture([&] { stream.launch(size, {.grid = 8, .cluster = 4}, nullptr); });
  graph.set_arguments(0, out);
  stream.launch(graph);
  EXPECT_EQ(out.download<int>()[0], 4);
}

TEST_F(Gpu, MemoryIsAllocatedAndDroppedInACapture) {
  const Kernel add = jit(kAddAmount, "add");
  const Stream stream(context());
  const PinnedMemory seen(context(), sizeof(int64_t));
  std::optional<DeviceMemory> earlier = stream.allocate(8);
  std::optional<DeviceMemory> lasting;
  const Graph graph = stream.capture([&] {
    const DeviceMemory scratch = stream.allocate(8);
    lasting = stream.allocate(8);
    stream.fill(scratch, 0);
    stream.launch(add, {}, scratch, 7);
    stream.copy(*lasting, scratch);
    stream.download(seen, scratch);
    earlier.reset();
  });
  for (int i = 0; i < 3; ++i) {
    *seen.as<int64_t>() = 0;
    stream.launch(graph);
    stream.synchronize();
    EXPECT_EQ(*seen.as<int64_t>(), 7);
    EXPECT_TRUE(lasting && lasting->download<int64_t>()[0] == 7);
  }
}

TEST_F(Gpu, ACaptureNamesABlockThatIsTooLargeForTheKernelsRegisters) {
  const Kernel greedy = jit(R"(__global__ void greedy(volatile float* data) {
    float held[100];
    _Pragma("unroll") for (int i = 0; i < 100; ++i) held[i] = data[i];
    _Pragma("unroll") for (int i = 0; i < 100; ++i) data[i] = held[99 - i];
  })",
                            "greedy");
  const Stream stream(context());
  EXPECT_TRUE(fails_with(ErrorKind::driver, "its blocks can have at most",
                         [&] { stream.capture([&] { stream.launch(greedy, {.block = 1024}, nullptr); }); }));
}

TEST_F(Gpu, ACopyThatWaitsNamesTheCaptureThatItSpoils) {
  const Stream stream(context());
  const DeviceMemory memory(context(), 4);
  EXPECT_TRUE(fails_with(ErrorKind::driver, "use Stream::upload",
                         [&] { stream.capture([&] { memory.upload(std::vector{1}); }); }));
  stream.fill(memory, 1);
  EXPECT_EQ(memory.download<int>()[0], 0x01010101);
}

TEST_F(Gpu, AModuleOutlivesItsKernelsInAGraphThatOtherCodeCaptured) {
  const toolkit::Driver& driver = toolkit::Driver::get();
  context().make_current();
  const Stream owner(context());
  const DeviceMemory out(context(), std::vector<int64_t>{0});
  std::optional<Kernel> add =
      context().load_code(default_compiler().compile({.source = kAddAmount}).code()).kernel("add");
  CUmodule module = add->module().handle();
  CUgraph graph = nullptr;
  driver.cuStreamBeginCapture(owner.handle(), CU_STREAM_CAPTURE_MODE_GLOBAL);
  Stream::borrow(owner.handle()).launch(*add, {}, out, 5);
  driver.cuStreamEndCapture(owner.handle(), &graph);
  add.reset();
  ASSERT_EQ(std::ranges::count(context().modules(), module, &LoadedModule::handle), 1);
  CUgraphExec executable = nullptr;
  driver.cuGraphInstantiateWithFlags(&executable, graph, 0);
  driver.cuGraphLaunch(executable, owner.handle());
  EXPECT_EQ(out.download<int64_t>()[0], 5);
  driver.cuGraphExecDestroy(executable);
  driver.cuGraphDestroy(graph);
}

}  // namespace
}  // namespace whittle::testing
