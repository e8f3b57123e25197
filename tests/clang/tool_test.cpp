#include <nlohmann/json.hpp>

#include "headers/preprocessor.hpp"
#include "helpers.hpp"

namespace whittle::testing {
namespace {

constexpr std::string_view kLibrary = R"(#pragma once
#define D inline __device__
#define LIBRARY_BIAS 5
D int pick(int) { return 1; }
D int pick(double gone) { return 2; }
D int pick(char* for_b) { return 3; }
template <class T> struct Box { D int get() { return 4; } D int get(int gone) { return 5; } };
template <class T> struct Box<T*> { enum { gone }; };
#ifdef WIDE
typedef long Index;
#endif
)";

class ClangTool : public ::testing::Test {
 protected:
  void SetUp() override {
    write_file(folder / "library.h", kLibrary);
    write_file(a, storing("pick(1) + Box<int>().get() + LIBRARY_BIAS", "#include \"library.h\""));
  }

  Finished trim(std::vector<std::string> files, const std::vector<std::string>& flags = {}) const {
    files.insert(files.begin(), {program_path("whittle-clang"), "trim", "--arch", "sm_90", "-o", header, "--json"});
    files.emplace_back("--");
    files.insert(files.end(), flags.begin(), flags.end());
    return run_process(files);
  }

  Finished bind(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {program_path("whittle-clang"), "bind", "-o", header});
    return run_process(arguments);
  }

  /// Plain NVRTC, with the header in place of the source's includes.
  toolkit::ProgramOutput compile_plainly(std::vector<std::string> options) const {
    return toolkit::Nvrtc::load(toolkit::find_installation({}))
        .compile({storing("pick(1)", "#include \"family.h\""),
                  "k.cu",
                  std::move(options),
                  {{"family.h", read_file(header)}}});
  }

  ScratchFolder folder;
  std::string a = folder / "a.cu";
  std::string header = folder / "family.h";
};

TEST_F(ClangTool, TrimKeepsOnlyWhatIsChosenAndReportsTheRest) {
  const Finished done = trim({a});
  ASSERT_EQ(done.status, 0) << done.errors;
  EXPECT_FALSE(contains(read_file(header), "gone"));
  EXPECT_FALSE(contains(read_file(header), "for_b"));
  EXPECT_TRUE(has_text(nlohmann::json::parse(done.output)["needless"].dump(), "Box::get"));

  write_file(folder / "library.h", "#error not read any more");
  const Image image =
      private_compiler().compile({.file = a, .arch = "sm_90", .emit = Emit::ptx, .exact_header = header});
  EXPECT_EQ(image.report().header_mode, HeaderMode::exact);
  EXPECT_TRUE(has_constant(image, 10));
}

TEST_F(ClangTool, OneHeaderServesAFamily) {
  const std::string b = write_file(folder / "other/b.cu", R"(#include <cuda_fp16.h>
#include "../library.h"
template <class T> __global__ void k(T* out) { *out = __hadd(T(pick((char*)out)), *out); })");
  ASSERT_EQ(trim({a, b}).status, 2);
  const Finished done = trim({a, b, "--kernel", "k<__half>"});
  ASSERT_EQ(done.status, 0) << done.errors;
  EXPECT_FALSE(contains(read_file(header), "gone"));
  EXPECT_EQ(
      whittle_cli({"compile", a, "--arch", "sm_90", "--exact-header", header, "--verify", "--emit", "ptx"}).status, 0);
  EXPECT_EQ(private_compiler()
                .compile({.file = b, .kernels = {"k<__half>"}, .arch = "sm_90", .exact_header = header})
                .kernels()
                .size(),
            1);
}

TEST_F(ClangTool, WidensWhereClangAndNvrtcDisagree) {
  // The two compilers word __PRETTY_FUNCTION__ differently.
  write_file(folder / "library.h", R"(
template <bool> struct Tag {};
inline __device__ int pick(Tag<true>) { return 71; }
inline __device__ int pick(Tag<false>) { return 72; }
inline __device__ int pick(int gone) { return 73; }
template <class T> __device__ constexpr int who() { return sizeof(__PRETTY_FUNCTION__); }
)");
  write_file(a, storing("pick(Tag<who<int>() == 20>())", "#include \"library.h\""));
  const Finished done = trim({a});
  ASSERT_EQ(done.status, 0) << done.errors;
  EXPECT_EQ(nlohmann::json::parse(done.output)["widened"], 1);
  EXPECT_FALSE(contains(read_file(header), "gone"));
}

TEST_F(ClangTool, TheHeaderRefusesOtherSettings) {
  ASSERT_EQ(trim({a}, {"-DD_UNRELATED=1", "-DWIDE=a+b"}).status, 0);
  const std::string skip(headers::kSkipBuiltinHeader);
  EXPECT_EQ(compile_plainly({"-arch=sm_90", "-DWIDE=a+b", skip}).log, "");
  EXPECT_EQ(compile_plainly({"-arch=sm_90", "-DWIDE=a+b", "-DD_UNRELATED=2"}).log, "");
  EXPECT_TRUE(has_text(compile_plainly({"-arch=sm_80", "-DWIDE=a+b", skip}).log, "is for __CUDA_ARCH__=900"));
  EXPECT_TRUE(has_text(compile_plainly({"-arch=sm_90", "-DWIDE=a+b", "-std=c++20"}).log, "is for __cplusplus"));
  EXPECT_TRUE(has_text(compile_plainly({"-arch=sm_90", "-DWIDE=a-b", skip}).log, "is for WIDE=a+b"));
  EXPECT_TRUE(has_text(compile_plainly({"-arch=sm_90", "-DWIDE=a+b", "-DNDEBUG", skip}).log, "without NDEBUG"));
  EXPECT_TRUE(has_text(read_file(header), "__CUDACC_VER_BUILD__ + 0 =="));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "is for '-arch=sm_90', not for '-arch=sm_90 --fmad=false'", [&] {
    private_compiler().compile({.file = a, .arch = "sm_90", .options = {"--fmad=false"}, .exact_header = header});
  }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "no exact header",
                         [&] { private_compiler().compile({.file = a, .exact_header = a}); }));
}

TEST_F(ClangTool, AFileThatDoesNotParseLeavesNoOutput) {
  write_file(a, "__global__ void k(int* p) {\n  *p = missing;\n}\n");
  for (const Finished& done : {trim({a}), bind({a, "--depfile", folder / "d", "--"})}) {
    EXPECT_EQ(done.status, 1);
    EXPECT_TRUE(has_text(done.errors, "a.cu:2:8: error: use of undeclared identifier 'missing'"));
  }
  EXPECT_FALSE(stamp_of(header) || stamp_of(folder / "d"));
  EXPECT_EQ(bind({folder / "absent.cu", "--"}).status, 2);
}

TEST_F(ClangTool, BindTakesTheFlagsOfNvccFromADatabase) {
  write_file(folder / "in c/size.h", "#define SIZE (BASE + 1)\n");
  write_file(a, "#include <size.h>\nstruct Row { char v[SIZE]; };\n__global__ void k(Row) {}\n");
  write_file(folder / "out/includes.rsp", "-I\"../in c\"\n");
  const nlohmann::json entry{{"directory", folder / "out"},
                             {"file", a},
                             {"command",
                              "nvcc -forward-unknown-to-host-compiler -DBASE=6 --options-file includes.rsp "
                              "--generate-code=arch=compute_80,code=[sm_80] -x cu -c ../a.cu -o a.o"}};
  write_file(folder / "out/compile_commands.json", nlohmann::json::array({entry}).dump());
  const Finished done = bind({a, "-p", folder / "out", "--depfile", folder / "d"});
  ASSERT_EQ(done.status, 0) << done.errors;
  EXPECT_TRUE(has_text(read_file(header), "char v[7];"));
  EXPECT_TRUE(has_text(read_file(header), "request.arch = \"sm_80\""));
  EXPECT_TRUE(has_text(read_file(folder / "d"), "in\\ c/size.h"));
  EXPECT_TRUE(has_text(bind({a, "-p", folder / "in c"}).errors, "no compile_commands.json"));
}

TEST_F(ClangTool, WhatBindWritesCompilesAndMeansTheSame) {
  write_file(folder / "buffer.h", "#ifndef REAL\n#define REAL float\n#endif\nstruct Buffer { REAL* p; };\n");
  write_file(folder / "state.h",
             "\xEF\xBB\xBFinline int host() { return 987654; }\nstruct State { int v; };\n__device__ int counter;\n");
  const std::string source = write_file(folder / "signal.cu", R"(#define REAL double
#include "buffer.h"
#include "state.h"
constexpr float kStep = 0.1f;
__host__ __device__ constexpr int pad(int n) { return n + 1; }
namespace geo { template <class T, int N> struct Row { enum Mode { a, b }; T items[pad(N)]; }; }
using namespace geo;
struct Vec { float x, y; __host__ __device__ constexpr Vec(float v) : x(v), y(2 * v) {} };
struct Node;
struct Edge { Node* to; };
struct Node { Edge edges[2]; enum { leaf, fork } kind; struct { int v; } slots[4]; Vec at{3}; long long low = -0x7fffffffffffffff - 1; };
__global__ void k(Edge*, Buffer, State, float step = kStep, Vec v = Vec(1)) {}
template <class T, int N> __global__ void t(Row<T, N>*) {})");
  const Finished done = bind({source, "--"});
  ASSERT_EQ(done.status, 0) << done.errors;
  EXPECT_FALSE(contains(read_file(header), "987654"));
  const std::string user = write_file(folder / "user.cpp", R"(#include <csignal>
#include "family.h"
using namespace kernels_signal;
static_assert(std::is_same_v<decltype(Buffer::p), double*> && Node{}.at.y == 6 && Node{}.low == INT64_MIN);
static_assert(sizeof(geo::Row<char, 2>) == 3 && Node::fork == 1);
int counter;
void use(const whittle::Stream& stream, geo::Row<int, 1>* row) { k(stream, {}, nullptr, {}, {}); t(stream, {}, row); })");
  const Finished built =
      run_process({"c++", "-std=c++17", "-Wall", "-Werror", "-fsyntax-only", "-I" + source_path("include"),
                   "-I" + private_compiler().toolkit().include_dirs.at(0), user});
  EXPECT_EQ(built.status, 0) << built.errors;
}

TEST_F(ClangTool, BindRefusesALayoutThatDiffersOnTheDevice) {
  write_file(
      a,
      "struct P {\n#ifdef __CUDA_ARCH__\n  int extra;\n#endif\n  int v;\n};\n__global__ void k(P) {}\nint main() {}\n");
  const Finished done = bind({a, "--"});
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(has_text(done.errors, "the size of P is not the same on the device"));
  EXPECT_FALSE(stamp_of(header));
}

}  // namespace
}  // namespace whittle::testing
