#include <future>
#include <random>

#include "helpers.hpp"
#include "runtime/graph_load.hpp"
#include "runtime/queue_probe.hpp"
#include "runtime/queue_tracker.hpp"
#include "runtime/stream_hold.hpp"
#include "toolkit/driver.hpp"

namespace whittle::testing {
namespace {

using namespace std::chrono_literals;
using runtime::QueueLoad;
using runtime::QueueTracker;

/// A queue whose progress the test decides. It checks the bookkeeping, and says nothing about a GPU.
struct SimulatedQueue {
  uint64_t submitted = 0;
  uint64_t completed = 0;
  bool capturing = false;
  size_t calls = 0;
  std::deque<uint64_t> markers;
};

class SimulatedMarkers final : public runtime::StreamMarkers {
 public:
  explicit SimulatedMarkers(SimulatedQueue& queue) : queue_(queue) {}

  CUevent record(CUevent spare) override {
    ++queue_.calls;
    uint64_t& marker = spare != nullptr ? *reinterpret_cast<uint64_t*>(spare) : queue_.markers.emplace_back();
    marker = queue_.submitted;
    return reinterpret_cast<CUevent>(&marker);
  }
  bool has_passed(CUevent marker) override {
    return ++queue_.calls, *reinterpret_cast<uint64_t*>(marker) <= queue_.completed;
  }
  bool is_idle() override { return ++queue_.calls, queue_.completed == queue_.submitted; }
  bool is_capturing() override { return queue_.capturing; }

 private:
  SimulatedQueue& queue_;
};

struct TrackedQueue {
  explicit TrackedQueue(uint64_t interval)
      : tracker(std::make_shared<QueueTracker>(std::make_unique<SimulatedMarkers>(queue), interval)) {}
  void submit(const QueueLoad& load = QueueLoad::of(1, 0)) {
    queue.submitted += load.slots;
    tracker->add(load);
  }

  SimulatedQueue queue;
  std::shared_ptr<QueueTracker> tracker;
};

QueueCapacity some_capacity() { return {{{0, 1000}, {1024, 1000}, {2048, 900}, {4096, 700}, {32000, 100}}, 2}; }

TEST(QueueBookkeeping, PendingIsNeverLowAndWithinTheInterval) {
  for (const uint64_t interval : {uint64_t{1}, kSampleInterval}) {
    std::mt19937 random(interval);
    TrackedQueue tracked(interval);
    SimulatedQueue& queue = tracked.queue;
    for (int step = 0; step < 5000; ++step) {
      for (auto count = random() % 40; count > 0; --count) tracked.submit();
      queue.completed = std::min(queue.completed + random() % 41, queue.submitted);
      const uint64_t truth = queue.submitted - queue.completed;
      const uint64_t reported = tracked.tracker->poll().pending().slots;
      ASSERT_GE(reported, truth);
      ASSERT_LT(reported, truth == 0 ? 1 : truth + interval);
    }
  }
}

TEST(QueueBookkeeping, MarkersAreReusedWithoutAnyPolling) {
  TrackedQueue tracked(1);
  for (int i = 0; i < 100'000; ++i) {
    tracked.queue.completed = tracked.queue.submitted;
    tracked.submit();
  }
  EXPECT_LT(tracked.queue.markers.size(), 200);
}

TEST(QueueBookkeeping, NothingIsRecordedOrAskedDuringCapture) {
  TrackedQueue tracked(1);
  tracked.queue.capturing = true;
  tracked.submit();
  tracked.tracker->poll();
  EXPECT_EQ(tracked.queue.calls, 0);
}

TEST(QueueBookkeeping, CapacityFollowsTheSizeOfParameters) {
  const runtime::CapacityModel model(some_capacity());
  EXPECT_EQ(model.room({}, 0), 1000);
  EXPECT_EQ(model.room({}, 4096), 700);
  EXPECT_EQ(model.room({}, 32000), 100);
  EXPECT_EQ(model.room(QueueLoad::of(50, 32000), 4096), 350);
  EXPECT_EQ(model.room(QueueLoad::of(1000, 0), 0), 0);
  for (size_t bytes = 1; bytes < 32768; ++bytes) ASSERT_LE(model.room({}, bytes), model.room({}, bytes - 1)) << bytes;
}

TEST(QueueBookkeeping, AUsedBufferLosesRoomWhereItWraps) {
  const runtime::QueueModel model(some_capacity());
  EXPECT_EQ(model.room({}, {}, 4096), 700);
  EXPECT_EQ(model.room({}, QueueLoad::of(2, 4096), 4096), 698);
  EXPECT_EQ(model.room({}, QueueLoad::of(5000, 4096), 4096), 679);
  EXPECT_EQ(model.room({}, QueueLoad::of(5000, 4096), 0), 1000);
}

TEST(QueueBookkeeping, AGraphTakesTheMeasuredShareOrElseALaunchForEachNode) {
  QueueLoad graph = QueueLoad::of(1, 0);
  graph.graph_nodes = 500;
  QueueCapacity capacity = some_capacity();
  EXPECT_EQ(runtime::CapacityModel(capacity).room(graph, 0), 499);
  capacity.graph_nodes = 250'000;
  EXPECT_EQ(runtime::CapacityModel(capacity).room(graph, 0), 997);
}

TEST(QueueBookkeeping, AGraphIsAsWideAsItsWidestLevel) {
  std::array<char, 6> storage{};
  const auto nodes = [&storage](std::initializer_list<size_t> indices) {
    std::vector<CUgraphNode> handles;
    for (const size_t i : indices) handles.push_back(reinterpret_cast<CUgraphNode>(&storage.at(i)));
    return handles;
  };
  const std::vector<CUgraphNode> all = nodes({5, 4, 3, 2, 1, 0});
  EXPECT_EQ(runtime::width_of_graph(all, {}, {}), 6);
  EXPECT_EQ(runtime::width_of_graph(all, nodes({0, 1, 2, 3, 4}), nodes({1, 2, 3, 4, 5})), 1);
  EXPECT_EQ(runtime::width_of_graph(all, nodes({0, 0, 0, 0, 1, 2, 3, 4}), nodes({1, 2, 3, 4, 4, 4, 4, 5})), 3);
}

TEST(QueueBookkeeping, StreamsBeyondTheChannelsShareOneQueue) {
  runtime::QueueGroup group;
  std::deque<TrackedQueue> queues;
  for (int i = 0; i < 2; ++i) group.add(queues.emplace_back(1).tracker);
  queues[0].submit(QueueLoad::of(999, 0));
  group.learn_capacity(some_capacity);
  EXPECT_EQ(group.state_of(*queues[0].tracker, 0).free, 1) << "what was counted before the measurement was lost";
  EXPECT_EQ(group.state_of(*queues[1].tracker, 0).free, 1000);
  group.add(queues.emplace_back(1).tracker);
  const auto try_one = [&] {
    return group.submit_if_free(*queues[1].tracker, 0, [&] { queues[1].submit(QueueLoad::of(1, 0)); });
  };
  EXPECT_TRUE(try_one());
  EXPECT_FALSE(try_one());
  queues[0].queue.completed = 999;
  EXPECT_TRUE(try_one());
}

TEST_F(Gpu, ExactTrackingReportsPendingAtEachStep) {
  const Kernel idle = runtime::idle_kernel(context(), 0);
  const Stream stream(context(), {.tracking = Tracking::exact});
  runtime::StreamHold hold(context());
  constexpr uint64_t kSteps = 200;
  for (uint64_t i = 1; i <= kSteps; ++i) {
    hold.hold(stream.handle());
    stream.launch(idle, {});
    ASSERT_EQ(stream.queue().pending, i);
  }
  EXPECT_FALSE(stream.wait_below(kSteps, 20ms));
  for (uint64_t left = kSteps; left > 0; --left) {
    hold.release_one();
    ASSERT_TRUE(stream.wait_below(left, 5s));
    ASSERT_EQ(stream.queue().pending, left - 1);
  }
}

TEST_F(Gpu, FreeIsNearTheTruthAndNeverAboveOnAUsedStream) {
  for (const Tracking tracking : {Tracking::sampled, Tracking::exact}) {
    for (const size_t bytes : {8UL, 1500UL, 3000UL, 4096UL, 10000UL, 32000UL}) {
      const Kernel kernel = runtime::idle_kernel(context(), bytes);
      const std::vector<char> value(bytes);
      const std::vector<Argument> arguments{{value.data(), bytes}};
      const Stream stream(context(), {.tracking = tracking});
      const auto predict_and_fill = [&] {
        runtime::StreamHold hold(context());
        hold.hold(stream.handle());
        constexpr uint64_t kEarlier = 7;
        for (uint64_t i = 0; i < kEarlier; ++i) stream.launch(kernel, {}, arguments);
        const uint64_t free = stream.queue().free;
        return std::pair(free,
                         hold.count_until_blocked(100'000, [&](uint64_t) { stream.launch(kernel, {}, arguments); }));
      };
      const bool is_measured_size = bytes == 8 || bytes == 4096 || bytes == 32000;
      // A new stream may get a ring that earlier streams have used.
      const auto [free_when_new, real_when_new] = predict_and_fill();
      EXPECT_LE(100 * free_when_new, (bytes == 8 ? 100 : 103) * real_when_new) << bytes;
      EXPECT_GE(100 * free_when_new, (is_measured_size ? 99 : 85) * real_when_new) << bytes;

      for (int i = 0; i < 50; ++i) stream.launch(kernel, {}, arguments);
      stream.synchronize();
      ASSERT_EQ(stream.queue().pending, 0);
      const auto [free, real] = predict_and_fill();
      EXPECT_LE(free, real) << bytes;
      EXPECT_GE(100 * free, (bytes == 8 ? 99 : (is_measured_size ? 95 : 82)) * real) << bytes;
    }
  }
}

TEST_F(Gpu, FreeAfterAGraphIsNearTheTruthAndNeverAbove) {
  const Kernel idle = runtime::idle_kernel(context(), 0);
  const DeviceMemory memory(context(), 1024);
  const PinnedMemory host(context(), 1024);
  const Stream stream(context());
  const Event fork(context());
  const std::vector<std::pair<int, std::function<void()>>> shapes{
      {2000, [&] { stream.launch(idle, {}); }},
      {50, [&] { stream.upload(memory, host), stream.launch(idle, {}), stream.download(host, memory); }},
      {100, [&] { stream.fill(stream.allocate(64), 0); }},
      {20, [&] {
         stream.record(fork);
         for (int branch = 0; branch < 50; ++branch) {
           const Stream other(context(), {.tracking = Tracking::off});
           other.wait(fork);
           other.launch(idle, {});
           const Event join(context());
           other.record(join);
           stream.wait(join);
         }
         stream.launch(idle, {});
       }}};
  for (const auto& [repeats, step] : shapes) {
    const Graph graph = stream.capture([count = repeats, &work = step] {
      for (int i = 0; i < count; ++i) work();
    });
    for (const bool is_changed : {false, true}) {
      for (size_t i = 0; is_changed && i < std::min<size_t>(graph.launch_count(), 20); ++i) graph.set_arguments(i);
      ASSERT_EQ(stream.queue().pending, 0);
      runtime::StreamHold hold(context());
      hold.hold(stream.handle());
      for (int i = 0; i < 3; ++i) stream.launch(graph);
      const uint64_t free = stream.queue(0).free;
      const uint64_t real = hold.count_until_blocked(100'000, [&](uint64_t /*n*/) { stream.launch(idle, {}); });
      EXPECT_LE(free, real) << graph.node_count() << " nodes";
      EXPECT_GE(100 * free, 75 * real) << graph.node_count() << " nodes";
    }
  }
}

TEST_F(Gpu, TryLaunchDeclinesOnHeldStreamsRatherThanBlock) {
  for (const size_t bytes : {8UL, 32000UL}) {
    const Kernel kernel = runtime::idle_kernel(context(), bytes);
    const std::vector<char> value(bytes);
    const std::vector<Argument> arguments{{value.data(), bytes}};
    for (const size_t count : {1UL, 3UL, 8UL, 16UL}) {
      std::vector<Stream> streams;
      for (size_t i = 0; i < count; ++i) {
        streams.emplace_back(context());
        // Streams that come and go must not make two of those that stay share a queue unnoticed.
        for (size_t skipped = 0; count == 3 && skipped < 7; ++skipped) Stream(context()).launch(kernel, {}, arguments);
      }
      const uint64_t capacity = streams[0].queue(bytes).capacity;
      runtime::StreamHold hold(context());
      for (const Stream& stream : streams) {
        hold.hold(stream.handle());
        stream.account(1);
      }
      uint64_t accepted = 0;
      constexpr uint64_t kTries = 100'000;
      EXPECT_EQ(
          hold.count_until_blocked(
              kTries, [&](uint64_t n) { accepted += streams[n % count].try_launch(kernel, {}, arguments) ? 1 : 0; }),
          kTries)
          << count << " streams, " << bytes << " bytes, " << accepted << " accepted";
      EXPECT_GE(accepted + count, capacity);
    }
  }
}

TEST_F(Gpu, QueueAnswersWhileAnotherThreadIsBlockedInALaunch) {
  const Kernel idle = runtime::idle_kernel(context(), 0);
  const Stream stream(context());
  const uint64_t capacity = stream.queue().capacity;
  runtime::StreamHold hold(context());
  hold.hold(stream.handle());
  auto submitter = std::async(std::launch::async, [&] {
    for (uint64_t i = 0; i < 2 * capacity; ++i) stream.launch(idle, {});
  });
  EXPECT_EQ(submitter.wait_for(300ms), std::future_status::timeout);
  auto asker = std::async(std::launch::async, [&] { return stream.queue(); });
  EXPECT_EQ(asker.wait_for(3s), std::future_status::ready);
  hold.release_all();
  EXPECT_EQ(asker.get().free, 0);
}

TEST_F(Gpu, TheStreamOfEachThreadIsCountedAlone) {
  context().make_current();
  const Kernel idle = runtime::idle_kernel(context(), 0);
  const Stream stream = Stream::borrow(CU_STREAM_PER_THREAD, Tracking::exact);
  stream.queue();
  runtime::StreamHold hold(context());
  hold.hold(stream.handle());
  for (int i = 0; i < 3; ++i) stream.launch(idle, {});
  std::async(std::launch::async, [&] {
    stream.launch(idle, {});
    EXPECT_TRUE(stream.wait_below(1, 5s));
    EXPECT_EQ(stream.queue().submitted, 1);
  }).get();
  EXPECT_EQ(stream.queue().pending, 3);
}

TEST_F(Gpu, TheProbeWaitsUntilItIsNeededAndDoesNotMindAHeldStream) {
  const ScratchFolder folder;
  const ScopedVariable cache("WHITTLE_CACHE_DIR", folder.path());
  CUcontext own = nullptr;
  toolkit::Driver::get().create_context(&own, 0, 0);
  {
    const CapturedLog log(LogLevel::info);
    const Kernel idle = runtime::idle_kernel(Context::borrow(own), 0);
    const Stream stream(idle.context(), {.tracking = Tracking::exact});
    stream.launch(idle, {});
    EXPECT_TRUE(stream.wait_below(1, 5s));
    EXPECT_EQ(log.text(), "");
    runtime::StreamHold hold(idle.context());
    hold.hold(stream.handle());
    stream.launch(idle, {});
    auto asker = std::async(std::launch::async, [&] { return stream.queue(); });
    EXPECT_EQ(asker.wait_for(15s), std::future_status::ready);
    hold.release_all();
    EXPECT_EQ(asker.get().pending, 1);
    EXPECT_TRUE(has_text(log.text(), "measuring the launch queue"));
  }
  toolkit::Driver::get().cuCtxDestroy(own);
}

TEST_F(Gpu, CapacityFollowsTheEnvironmentAndTheProbeEndsWhenLaunchesBlock) {
  const auto first_capacity = [](const std::string& variable) {
    const Finished run = whittle_cli({"queue", "--json", "--launches", "1"}, {variable});
    EXPECT_EQ(run.status, 0) << run.errors;
    return parse_number<uint64_t>(before(after(run.output, "\"launches\": "), "\n")).value_or(0);
  };
  const uint64_t usual = QueueCapacity::of(context()).samples[0].launches;
  EXPECT_GT(first_capacity("CUDA_SCALE_LAUNCH_QUEUES=4x"), 3 * usual);
  EXPECT_EQ(first_capacity("CUDA_LAUNCH_BLOCKING=1"), 1);
  EXPECT_TRUE(has_text(whittle_cli({"queue"}, {"CUDA_DEVICE_MAX_CONNECTIONS=2"}).output, "share 2 queues"));
}

}  // namespace
}  // namespace whittle::testing
