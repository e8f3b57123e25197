#include <future>

#include "helpers.hpp"
#include "runtime/stream_hold.hpp"

namespace whittle::testing {
namespace {

/// Tells whether `work` returns while the hold lasts, and then releases the hold.
bool returns_despite(runtime::StreamHold& hold, const std::function<void()>& work) {
  std::future<void> done = std::async(std::launch::async, work);
  const bool has_returned = done.wait_for(std::chrono::seconds(5)) == std::future_status::ready;
  hold.release_all();
  done.get();
  return has_returned;
}

TEST_F(Gpu, PinnedCopiesWaitForNothingAndAreCounted) {
  const PinnedMemory source(context(), std::vector{1, 2, 3, 4});
  const PinnedMemory destination(context(), std::vector{0, 0, 0});
  const DeviceMemory device(context(), source.size());
  const Stream stream(context(), {.tracking = Tracking::exact});
  stream.queue();
  runtime::StreamHold hold(context());
  hold.hold(stream.handle());
  EXPECT_TRUE(returns_despite(hold, [&] {
    stream.upload(device, source);
    stream.download(destination.slice(4, 8), device.slice(8, 8));
    EXPECT_EQ(stream.queue().pending, 2);
    EXPECT_EQ(destination.as<int>()[1], 0);
  }));
  stream.synchronize();
  EXPECT_EQ(std::vector(destination.as<int>(), destination.as<int>() + 3), (std::vector{0, 3, 4}));
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, "cannot copy 16 bytes into 12", [&] { stream.download(destination, device); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "12 bytes of pinned memory", [&] { destination.slice(8, 8); }));
}

TEST_F(Gpu, StreamOrderedMemoryComesAndGoesWhileAnotherStreamIsBusy) {
  const PinnedMemory seen(context(), 4);
  const Stream busy(context());
  const Stream stream(context());
  runtime::StreamHold hold(context());
  hold.hold(busy.handle());
  EXPECT_TRUE(returns_despite(hold, [&] {
    {
      const DeviceMemory memory = stream.allocate(1 << 20).slice(16, 4);
      stream.fill(memory, 2);
      stream.download(seen, memory);
    }
    stream.synchronize();
  }));
  EXPECT_EQ(*seen.as<int>(), 0x02020202);
  EXPECT_EQ(stream.queue().submitted, 4);
  EXPECT_EQ(stream.allocate(0).size(), 0);
}

}  // namespace
}  // namespace whittle::testing
