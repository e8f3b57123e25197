#include <csignal>

#include "processes.hpp"

namespace whittle::testing {
namespace {

TEST(Exec, ServesAProgramHoweverItGetsNvrtc) {
  const ToolkitInfo toolkit = private_compiler().toolkit();
  const std::string opener = program_path("nvrtc-client-opening");
  for (const std::vector<std::string>& command : {std::vector{program_path("nvrtc-client-linking")},
                                                  {opener, toolkit.library},
                                                  {opener, concat("libnvrtc.so.", toolkit.major)},
                                                  {"sh", "-c", R"("$0" "$1")", opener, toolkit.library}}) {
    const ScratchFolder cache;
    // The program's own NVRTC is used, and not the one that Whittle would choose.
    const std::vector<std::string> variables{"WHITTLE_CACHE_DIR=" + cache.path(), "WHITTLE_NVRTC=/nowhere",
                                             "LD_LIBRARY_PATH=" + folder_of(toolkit.library)};
    std::vector<std::string> words{"exec", "--stats", "--"};
    words.insert(words.end(), command.begin(), command.end());
    const Finished done = whittle_cli(words, variables);
    EXPECT_EQ(done.status, 0);
    EXPECT_TRUE(has_text(done.output, "4321"));
    EXPECT_EQ(done.output, run_process(command, variables).output);
    EXPECT_TRUE(has_text(done.errors, "whittle: 1 compiled, 1 hits, 0 fallbacks, 0 passed on, 0 rejected, "));
  }
}

TEST(Exec, CompilesWhatNvrtcRejectsOnlyIfLenient) {
  const auto run = [](const char* flag) {
    return whittle_cli(
        {"exec", flag, "--", program_path("nvrtc-client-opening"), private_compiler().toolkit().library,
         "#include <numeric>\ninline __device__ int f() { constexpr int n = std::lcm(29, 149); return n; }"});
  };
  EXPECT_EQ(run("--stats").status, 1);
  EXPECT_TRUE(has_text(run("--lenient").output, "4321"));
}

TEST(Exec, IsOtherwiseInvisible) {
  for (const std::vector<std::string>& start : {std::vector<std::string>{"exec", "--"}, {"exec", "--stats", "--"}}) {
    const auto exec = [&start](std::vector<std::string> words, const std::string& input = {}) {
      words.insert(words.begin(), start.begin(), start.end());
      return whittle_cli(words, {}, input);
    };
    EXPECT_EQ(exec({"sh", "-c", "exit 42"}).status, 42);
    EXPECT_EQ(exec({"sh", "-c", "kill -TERM $$"}).status, 128 + SIGTERM);
    EXPECT_EQ(exec({"printf", "%s|", "a b", "--", "--stats", "$HOME"}).output, "a b|--|--stats|$HOME|");
    EXPECT_EQ(exec({"cat"}, "input").output, "input");
    EXPECT_EQ(exec({"/nowhere"}).status, 127);
    EXPECT_EQ(exec({}).status, 2);
  }
}

TEST(Exec, PassesASignalOnAndStillReports) {
  Process exec({program_path("whittle"), "exec", "--stats", "--", "sh", "-c",
                "trap 'exit 7' TERM; echo up; while :; do sleep 0.05; done"});
  ASSERT_TRUE(eventually([&exec] { return !exec.output().empty(); }));
  exec.signal(SIGTERM);
  const Finished done = exec.wait();
  EXPECT_EQ(done.status, 7);
  EXPECT_TRUE(has_text(done.errors, "0 compiled"));
}

}  // namespace
}  // namespace whittle::testing
