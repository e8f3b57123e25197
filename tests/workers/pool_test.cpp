#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "processes.hpp"

namespace whittle::testing {
namespace {

using namespace std::chrono_literals;

Compiler with_workers(WorkerOptions workers) {
  return Compiler({.cache = {.use_disk = false}, .workers = std::move(workers)});
}

::testing::AssertionResult still_compiles(const Compiler& compiler) {
  const Image image = compiler.compile_async(numbered_request(77)).get();
  return has_constant(image, 1077) && image.report().site == Site::worker ? ::testing::AssertionSuccess()
                                                                          : ::testing::AssertionFailure();
}

TEST(Workers, ABatchKeepsItsOrderAndOneFailureCostsNoOtherResult) {
  std::vector<Request> requests;
  requests.reserve(8);
  for (int i = 0; i < 8; ++i) requests.push_back(i == 3 ? ptx_request(storing("missing")) : numbered_request(i));
  std::vector<std::future<Image>> results = with_workers({.count = 3}).compile_all(requests);
  for (size_t i = 0; i < results.size(); ++i) {
    if (i != 3) {
      EXPECT_EQ(results[i].get().code(), private_compiler().compile(requests[i]).code());
      continue;
    }
    try {
      results[i].get();
      ADD_FAILURE();
    } catch (const CompileError& error) {
      EXPECT_EQ(error.diagnostics().at(0).line, 2);
    }
  }
  EXPECT_TRUE(children_of(::getpid()).empty());
}

TEST(Workers, ShareTheirHeaderIndexEvenWithoutADisk) {
  const Compiler compiler = with_workers({.count = 1});
  Request request = ptx_request(storing("TILE", "#include <cuda_fp16.h>"));
  request.defines = {"TILE=1"};
  EXPECT_FALSE(compiler.compile_async(request).get().report().reused_index);
  const pid_t first = children_of(::getpid()).at(0);
  ::kill(first, SIGKILL);
  ASSERT_TRUE(eventually([first] { return !is_alive(first); }));
  request.defines = {"TILE=1234"};
  const Image image = compiler.compile_async(request).get();
  EXPECT_TRUE(image.report().reused_index && has_constant(image, 1234));
  EXPECT_EQ(compiler.compile(request).report().cache, CacheOutcome::memory);
}

TEST(Workers, BuildAnIndexOnceBetweenThem) {
  std::vector<Request> requests(4, ptx_request(storing("TILE", "#include <cuda_fp16.h>")));
  for (size_t i = 0; i < requests.size(); ++i) requests[i].defines = {concat("TILE=", i)};
  int built = 0;
  for (auto& result : with_workers({.count = 4}).compile_all(requests))
    built += result.get().report().reused_index ? 0 : 1;
  EXPECT_EQ(built, 1);
}

TEST(Workers, FollowTheCallersWorkingFolder) {
  const ScratchFolder folder;
  const Compiler compiler = with_workers({.count = 1});
  ASSERT_TRUE(still_compiles(compiler));
  write_file(folder / "v.h", "#define V 2005\n");
  const std::filesystem::path previous = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  const Request request = ptx_request(storing("V", "#include \"v.h\""));
  EXPECT_EQ(compiler.compile_async(request).get().code(), private_compiler().compile(request).code());
  std::filesystem::current_path(previous);
}

TEST(Workers, ACrashCostsOneError) {
  const Compiler compiler = with_workers({.count = 1});
  std::future<Image> doomed = compiler.compile_async(endless_request());
  ::kill(busy_worker_of(::getpid()), SIGKILL);
  EXPECT_TRUE(fails_with(ErrorKind::aborted, "'source.cu' died of signal 9", [&] { doomed.get(); }));
  EXPECT_TRUE(still_compiles(compiler));
}

TEST(Workers, AnEndlessCompileEndsAtItsDeadline) {
  const Compiler compiler = with_workers({.count = 1, .deadline = 2s});
  EXPECT_TRUE(
      fails_with(ErrorKind::aborted, "deadline of 2000 ms", [&] { compiler.compile_async(endless_request()).get(); }));
  EXPECT_TRUE(still_compiles(compiler));
}

TEST(Workers, AGreedyCompileEndsAtItsMemoryCap) {
  const Compiler compiler = with_workers({.count = 1, .memory_bytes = 1 << 20});
  EXPECT_TRUE(
      fails_with(ErrorKind::aborted, "memory cap of 1 MiB", [&] { compiler.compile_async(endless_request()).get(); }));
}

TEST(Workers, CancellingEndsWhatRunsAndWhatWaits) {
  const Compiler compiler = with_workers({.count = 1});
  const Cancellation cancellation;
  std::vector<std::future<Image>> results =
      compiler.compile_all({endless_request(1), endless_request(2)}, cancellation);
  const pid_t worker = busy_worker_of(::getpid());
  cancellation.cancel();
  for (auto& result : results) EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled", [&] { result.get(); }));
  EXPECT_FALSE(is_alive(worker));
  EXPECT_TRUE(still_compiles(compiler));
}

TEST(Workers, CancellingEndsAWaitForAnEqualRequest) {
  const Compiler compiler({.cache = {.use_disk = false, .longest_wait = 1h}, .workers = {.count = 2}});
  const Cancellation of_first;
  const Cancellation of_second;
  std::future<Image> first = compiler.compile_async(endless_request(), of_first);
  const pid_t worker = busy_worker_of(::getpid());
  std::future<Image> second = compiler.compile_async(endless_request(), of_second);
  EXPECT_EQ(second.wait_for(100ms), std::future_status::timeout);
  of_second.cancel();
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled", [&] { second.get(); }));
  EXPECT_EQ(children_of(::getpid()), std::vector{worker});
  of_first.cancel();
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled", [&] { first.get(); }));
}

TEST(Workers, NoneOutlivesItsParent) {
  Process parent({program_path("whittle"), "compile", "-", "-j", "1", "--emit", "ptx"}, {}, endless_request().source);
  const pid_t worker = busy_worker_of(parent.id());
  parent.signal(SIGKILL);
  EXPECT_TRUE(eventually([worker] { return !is_alive(worker); }));
}

TEST(Workers, ThreadsServeWhereNoneCanStart) {
  for (const char* program : {"/nowhere/whittle-worker", "/bin/true"}) {
    for (auto& result : with_workers({.program = program}).compile_all({numbered_request(1), numbered_request(1)})) {
      const Image image = result.get();
      EXPECT_TRUE(has_constant(image, 1001));
      EXPECT_EQ(image.report().site, Site::caller);
    }
  }
}

}  // namespace
}  // namespace whittle::testing
