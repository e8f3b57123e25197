#include <nlohmann/json.hpp>

#include "helpers.hpp"

namespace whittle::testing {
namespace {

using nlohmann::json;

class Cli : public ::testing::Test {
 protected:
  ScratchFolder folder;
  std::string saxpy = source_path("kernels/saxpy.cu");
};

TEST_F(Cli, CompileKeepsTheContract) {
  write_file(folder / "inc/h.h", "template <int N> __global__ void k(int* p) { *p = N + A + B; }");
  const Finished run = whittle_cli(
      {"compile", "-", "-o", folder / "out", "--arch", "sm_80", "--emit", "ptx", "-I" + folder / "inc", "-DA=10", "-D",
       "B=20", "--kernel=k<1>", "--kernel", "k<2>", "--json", "--verify", "--", "-lineinfo"},
      {}, "#include <h.h>");
  ASSERT_EQ(run.status, 0) << run.errors;
  const json report = json::parse(run.output);
  EXPECT_EQ(report["headers"], "sliced");
  EXPECT_EQ(report["cache"], "miss");
  EXPECT_EQ(report["kernels"][1]["name"], "k<2>");
  EXPECT_EQ(report["kernels"][1]["symbol"], "_Z1kILi2EEvPi");
  EXPECT_EQ(report["verify"]["functions"], 2);
  for (const char* part : {".target sm_80", ", 32;", ".loc"}) EXPECT_TRUE(has_text(read_file(folder / "out"), part));
}

TEST_F(Cli, AHitByTheSliceDoesNotLoadNvrtc) {
  const auto loads_nvrtc = [this](const std::string& other) {
    const std::string source = concat("#define KERNEL(name, value) __global__ void name(int* p) { *p = value; }\n",
                                      "KERNEL(wanted, 1)\nKERNEL(other, ", other, ")\n");
    const Finished run = whittle_cli({"compile", "-", "-o", folder / "out", "--kernel=wanted"},
                                     {"WHITTLE_LOG=debug", "WHITTLE_CACHE_DIR=" + folder / "cache"}, source);
    EXPECT_EQ(run.status, 0) << run.errors;
    return contains(run.errors, "loaded NVRTC");
  };
  EXPECT_TRUE(loads_nvrtc("2"));
  EXPECT_FALSE(loads_nvrtc("3"));
  EXPECT_TRUE(loads_nvrtc("__LINE__"));
}

TEST_F(Cli, BadInputGetsItsStatusAndItsCause) {
  const std::string output = write_file(folder / "out", "earlier result");
  const std::vector<std::tuple<std::vector<std::string>, int, std::string>> cases{
      {{folder / "absent.cu"}, 2, "No such file"},
      {{folder.path()}, 2, "is a folder"},
      {{write_file(folder / "empty.cu", " \n")}, 2, "is empty"},
      {{"-"}, 2, "standard input is empty"},
      {{"/bin/true"}, 2, "is binary"},
      {{write_file(folder / "cr.cu", "// comment\r__global__ void k() {}\r")}, 2, "CR alone"},
      {{"/dev/zero"}, 2, "over the limit of 64 MiB"},
      {{saxpy, "--arch", "sm_91"}, 2, "sm_90"},
      {{saxpy, "--arch", "hopper"}, 2, "like sm_90"},
      {{saxpy, "--arch", "compute_90", "--emit", "cubin"}, 2, "has no cubin"},
      {{saxpy, "--emit", "sass"}, 2, "cubin"},
      {{saxpy, "--nonsense"}, 2, "--nonsense"},
      {{saxpy, "--", "--nonsense"}, 2, "unrecognized option --nonsense"},
      {{saxpy, "-DA=1\n#include <x>"}, 2, "one line"},
      {{write_file(folder / "bad.cu", "\n__global__ void k() { int x = ; }")},
       1,
       "bad.cu(2): error: expected an expression\n  __global__ void k() { int x = ; }\n" + std::string(32, ' ') + "^"},
  };
  for (const auto& [arguments, status, message] : cases) {
    std::vector<std::string> words{"compile", "-o", output};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const Finished run = whittle_cli(words);
    EXPECT_EQ(run.status, status) << message;
    EXPECT_TRUE(has_text(run.errors, message));
    EXPECT_EQ(run.output + read_file(output), "earlier result");
  }
}

TEST_F(Cli, NeverOverwritesItsSource) {
  const std::string source = write_file(folder / "k.cu", storing("1"));
  EXPECT_EQ(whittle_cli({"compile", source, "-o", folder / "./k.cu"}).status, 2);
  EXPECT_EQ(whittle_cli({"trim", source, "-o", source}).status, 2);
  EXPECT_EQ(read_file(source), storing("1"));
}

TEST_F(Cli, AMissingToolkitIsStatusThreeWithTheRemedy) {
  for (const std::string& library : {folder / "absent.so", write_file(folder / "text.so", "no library")}) {
    const Finished run = whittle_cli({"compile", saxpy, "-o", "/dev/null"}, {"WHITTLE_NVRTC=" + library});
    EXPECT_EQ(run.status, 3);
    EXPECT_TRUE(has_text(run.errors, "install NVRTC"));
    EXPECT_EQ(whittle_cli({"doctor"}, {"WHITTLE_NVRTC=" + library}).status, 3);
  }
}

TEST_F(Cli, ProfileCompilesEvenWhatIsCachedAndWritesATrace) {
  whittle_cli({"compile", saxpy, "-o", "/dev/null"});
  const json profile = json::parse(whittle_cli({"profile", saxpy, "--json", "--trace", folder / "trace.json"}).output);
  EXPECT_EQ(profile["cache"], "miss");
  EXPECT_EQ(profile["reused_index"], true);
  EXPECT_GT(profile["kernels"][0]["registers"], 0);
  EXPECT_LT(profile["tokens"].back()["after"], profile["tokens"].back()["before"]);
  EXPECT_EQ(json::parse(read_file(folder / "trace.json"))["traceEvents"].size(), profile["phases"].size());
  EXPECT_TRUE(has_text(whittle_cli({"profile", saxpy, "--headers", "stock"}).output, "registers"));
}

TEST_F(Cli, TrimExplainsWhy) {
  EXPECT_TRUE(has_text(whittle_cli({"trim", saxpy, "--why", "blockDim"}).output,
                       "saxpy.cu:1) is kept because it is in the main file"));
}

TEST_F(Cli, BenchGivesJsonAndAChartInWhichANameStaysText) {
  const std::string file = write_file(folder / "<b>&\xE9.cu", storing("1"));
  const Finished run = whittle_cli(
      {"bench", file, "--runs", "2", "--only", "stock,edited,hit", "--json", "--svg", folder / "chart.svg"});
  ASSERT_EQ(run.status, 0) << run.errors;
  const json results = json::parse(run.output)["files"][0]["results"];
  ASSERT_EQ(results.size(), 6);
  for (const json& result : results) EXPECT_EQ(result["seconds"].size(), 2) << result;
  EXPECT_TRUE(has_text(read_file(folder / "chart.svg"), ">&#60;b&#62;&#38;\xEF\xBF\xBD.cu</text>"));
}

TEST_F(Cli, AMistypedCommandLineGetsAHint) {
  for (const auto& [words, hint] : std::vector<std::pair<std::vector<std::string>, const char*>>{
           {{"compil", "k.cu"}, "did you mean 'compile'?"},
           {{"exec", "python3", "-c", "pass"}, "goes after --"},
           {{"compile", "k.cu", "--use_fast_math"}, "go after --"}}) {
    const Finished done = whittle_cli(words);
    EXPECT_EQ(done.status, 2);
    EXPECT_TRUE(has_text(done.errors, hint));
  }
}

}  // namespace
}  // namespace whittle::testing
