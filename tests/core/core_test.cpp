#include <gtest/gtest.h>

#include <whittle/whittle.hpp>

namespace whittle {
namespace {

TEST(Core, AnswersServerAndRedisSettingsWithOneWarningAndCompilesLocally) {
  std::vector<std::string> warnings;
  set_log_sink([&warnings](LogLevel /*level*/, std::string_view text) { warnings.emplace_back(text); },
               LogLevel::warning);
  const CompilerOptions options{.cache = {.use_disk = false, .shared = "redis://:secret@127.0.0.1:1"},
                                .server = "unix:/nowhere/whittle.sock"};
  const Request request{.source = "__global__ void k() {}", .arch = "sm_90"};
  EXPECT_EQ(Compiler(options).compile(request).report().site, Site::caller);
  EXPECT_EQ(Compiler(options).compile_async(request).get().report().site, Site::worker);
  set_log_sink({});

  ASSERT_EQ(warnings.size(), 1);
  EXPECT_NE(warnings[0].find("no remote support"), std::string::npos) << warnings[0];
  EXPECT_EQ(warnings[0].find("secret"), std::string::npos) << warnings[0];
}

}  // namespace
}  // namespace whittle
