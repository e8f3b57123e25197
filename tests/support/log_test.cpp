#include "support/log.hpp"

#include "helpers.hpp"

namespace whittle::testing {
namespace {

TEST(Log, ASinkGetsWhatReachesItsThresholdAndStandardErrorGetsNothing) {
  ::testing::internal::CaptureStderr();
  {
    const CapturedLog log(LogLevel::info);
    log_debug("one");
    log_info("two {}");
    log_warning("three");
    EXPECT_EQ(log.text(), "info: two {}\nwarning: three\n");
  }
  log_info("four");
  log_warning("five {}");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "whittle: warning: five {}\n");
}

TEST(Log, WithoutAThresholdTheEnvironmentDecides) {
  for (const auto& [setting, expected] : {std::pair{"info", "info: a\n"}, {"off", ""}}) {
    const ScopedVariable variable("WHITTLE_LOG", setting);
    const CapturedLog log(std::nullopt);
    log_debug("b");
    log_info("a");
    EXPECT_EQ(log.text(), expected);
  }
  set_log_sink({});
}

TEST(Log, ASinkThatThrowsStopsNothing) {
  int calls = 0;
  set_log_sink([&calls](LogLevel /*level*/, std::string_view /*text*/) { throw std::runtime_error(concat(++calls)); },
               LogLevel::info);
  EXPECT_TRUE(has_constant(private_compiler().compile(ptx_request(storing("4321 + 0 * sizeof(__DATE__)"))), 4321));
  log_info("again");
  set_log_sink({});
  EXPECT_GE(calls, 1);
}

TEST(Log, AWorkersMessagesReachTheSink) {
  const CapturedLog log(LogLevel::info);
  Request request = ptx_request("#define N 4\n__global__ void k(int* p) { _Pragma(\"unroll N\") while (*p) ++*p; }");
  EXPECT_EQ(private_compiler().compile_async(request).get().report().site, Site::worker);
  EXPECT_EQ(log.text(), "info: source.cu needed stock headers: a pragma uses the macro N\n");
}

}  // namespace
}  // namespace whittle::testing
