#include <dlfcn.h>
#include <nvrtc.h>

#include "drop-in/statistics.hpp"
#include "helpers.hpp"
#include "image/ptx_compare.hpp"

// Each case runs against the real library and against the drop-in, and all that a caller can see must be equal.

namespace whittle::testing {
namespace {

using drop_in::Outcome;

#define CALL(name, ...) note(#name, reinterpret_cast<decltype(::name)*>(::dlsym(library_, #name))(__VA_ARGS__))

/// Calls NVRTC's API in a library, and writes down what comes back.
class Caller {
 public:
  explicit Caller(const std::string& library) : library_(::dlopen(library.c_str(), RTLD_LAZY)) {}

  std::string transcript;
  std::string ptx;
  std::string binary;
  nvrtcProgram program = nullptr;

  void create(const char* source, const char* name, const std::vector<const char*>& headers) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (size_t i = 0; i < headers.size(); ++i) (i % 2 == 0 ? names : texts).push_back(headers[i]);
    CALL(nvrtcCreateProgram, &program, source, name, static_cast<int>(names.size()), texts.data(), names.data());
  }
  void add_name(const char* expression) { CALL(nvrtcAddNameExpression, program, expression); }
  void compile(const std::vector<const char*>& options) {
    CALL(nvrtcCompileProgram, program, static_cast<int>(options.size()), options.data());
  }
  void lower(const char* expression) {
    const char* name = "";
    CALL(nvrtcGetLoweredName, program, expression, &name);
    transcript += concat(name == nullptr ? "null" : name, "\n");
  }

  void fetch() {
    size_t size = 0;
    const auto buffer = [&size](std::string& bytes) { return bytes.assign(size, '?').data(); };
    std::string log;
    CALL(nvrtcGetProgramLogSize, program, &size);
    CALL(nvrtcGetProgramLog, program, buffer(log));
    transcript += concat(log, "\n");
    CALL(nvrtcGetPTXSize, program, &size);
    CALL(nvrtcGetPTX, program, buffer(ptx));
    transcript += concat(size > 1 ? "some" : concat(size), ptx.ends_with('\0') ? " text\n" : " bytes\n");
    std::string part;
    CALL(nvrtcGetCUBINSize, program, &size);
    CALL(nvrtcGetCUBIN, program, buffer(part));
    transcript += concat(part.substr(0, 4), "\n");
    binary = part;
    CALL(nvrtcGetLTOIRSize, program, &size);
    CALL(nvrtcGetLTOIR, program, buffer(part));
    transcript += concat(part.substr(0, 4), "\n");
  }

  void misuse() {
    size_t size = 7;
    const char* name = nullptr;
    CALL(nvrtcGetPTXSize, program, nullptr);
    CALL(nvrtcGetProgramLog, program, nullptr);
    CALL(nvrtcGetLoweredName, program, nullptr, &name);
    CALL(nvrtcGetOptiXIRSize, program, &size);
    CALL(nvrtcCompileProgram, program, -1, nullptr);
    CALL(nvrtcCompileProgram, program, 1, nullptr);
    CALL(nvrtcGetPTXSize, nullptr, &size);
    CALL(nvrtcCompileProgram, nullptr, 0, nullptr);
    CALL(nvrtcAddNameExpression, nullptr, "k");
    CALL(nvrtcDestroyProgram, nullptr);
    CALL(nvrtcCreateProgram, nullptr, "", nullptr, 0, nullptr, nullptr);
    CALL(nvrtcVersion, nullptr, nullptr);
    transcript += concat(size, "\n");
  }

  void destroy() {
    CALL(nvrtcDestroyProgram, &program);
    transcript += program == nullptr ? "null" : "dangling";
  }

 private:
  void note(std::string_view call, nvrtcResult status) {
    transcript += concat(
        call, ": ", reinterpret_cast<decltype(nvrtcGetErrorString)*>(::dlsym(library_, "nvrtcGetErrorString"))(status),
        "\n");
  }

  void* library_;
};

constexpr const char* kPlain = "template <class T> __global__ void k(T* p) { *p = T(2); }\n__device__ int table[4];";
constexpr const char* kIncluding =
    "#include \"h.h\"\ntemplate <class T> __global__ void k(T* p) { int unused; *p = T(TWO) + f(); }\n__device__ int "
    "table[4];";
const std::vector<const char*> kHeader{
    "h.h", "#define TWO 2\ninline __device__ int f() { return __LINE__; }\ninline __device__ void g() {}"};

struct Case {
  const char* name;
  Outcome outcome;  ///< Of the first compile, which shows that Whittle had its part in it.
  std::vector<const char*> options{"-arch=sm_90"};
  const char* source = kIncluding;
  std::vector<const char*> headers = kHeader;
  const char* file = "k.cu";
  std::vector<const char*> names{"k<float>", "&table"};
  std::function<void(Caller&)> early{};
  std::function<void(Caller&)> late{};
};

// clang-format off
const std::vector<Case> kCases{
  {"Cubin", Outcome::compiled},
  {"Ptx", Outcome::compiled, {"--gpu-architecture=compute_80", "--std=c++20", "--use_fast_math"}},
  {"NoOptionsAndNoName", Outcome::compiled, {}, kIncluding, kHeader, nullptr},
  {"NoIncludes", Outcome::compiled, {"-arch=sm_90"}, kPlain, {}},
  {"LinkTimeOptimization", Outcome::compiled, {"-arch=sm_90", "-dlto", "-rdc=true"}},
  {"Debug", Outcome::compiled, {"-arch=sm_90", "-G"}},
  {"ValuesAsWordsOfTheirOwn", Outcome::compiled, {"-arch", "sm_90", "-D", "A=1", "-U", "B", "-I", "/nowhere"}},
  {"OnlyTemplates", Outcome::compiled, {"-arch=sm_90"}, kIncluding, kHeader, "k.cu", {}},
  {"ANameTwice", Outcome::compiled, {"-arch=sm_90"}, kIncluding, kHeader, "k.cu", {"k<int>", "k<int>", "k< int >"}},
  {"AnError", Outcome::rejected, {"-arch=sm_90"}, "#include \"h.h\"\n__global__ void k() { missing(); }"},
  {"HostCode", Outcome::rejected, {"-arch=sm_90"}, "#include \"h.h\"\nint main() {}"},
  {"AStandardHeader", Outcome::rejected, {"-arch=sm_90"}, "#include <cstdint>\n__global__ void k() {}"},
  {"AToolkitHeaderWithoutItsFolder", Outcome::rejected, {"-arch=sm_90"}, "#include <cuda_fp16.h>\n__global__ void k() {}"},
  {"AByteOrderMark", Outcome::rejected, {"-arch=sm_90"}, "\xEF\xBB\xBF__global__ void k() {}", {}, "k.cu", {}},
  {"AWrongName", Outcome::rejected, {"-arch=sm_90"}, kIncluding, kHeader, "k.cu", {"absent"}},
  {"AnUnknownOption", Outcome::rejected, {"--no-such-thing"}},
  {"AnUnknownTarget", Outcome::rejected, {"-arch=sm_11"}},
  {"TwoTargets", Outcome::passed_on, {"-arch=sm_90", "-arch=sm_80"}},
  {"AnOptionWithoutItsValue", Outcome::passed_on, {"-arch=sm_90", "-I"}},
  {"AWrongMacro", Outcome::rejected, {"-arch=sm_90", "-D1x"}},
  {"AWarningMadeAnError", Outcome::rejected, {"--diag-error=177"}},
  {"AnEmptySource", Outcome::compiled, {}, "", {}, "k.cu", {}},
  {"AMacroInAPragma", Outcome::fallback, {}, "#include \"h.h\"\n__global__ void k(int* p) { _Pragma(\"unroll TWO\") for (int i = 1; i < *p; ++i) p[i] = i; }", kHeader, "k.cu", {}},
  {"AFrontEndOptionInTwoWords", Outcome::compiled, {"-arch=sm_90", "-Xcudafe", "--diag_suppress=177"}},
  {"AWarningOfPtxas", Outcome::compiled, {"-arch=sm_90", "--maxrregcount", "1"}},
  {"AnOptionTwice", Outcome::compiled, {"-arch=sm_90", "-std=c++17", "-std=c++20"}},
  {"ASpaceBeforeATarget", Outcome::rejected, {"-arch= sm_90"}},
  {"AnEmptyTarget", Outcome::rejected, {"-arch="}},
  {"ASpaceBeforeAFolder", Outcome::passed_on, {"--include-path= /nowhere"}},
  {"AMacroBetweenAnOptionAndItsValue", Outcome::rejected, {"--ftz", "-DV=2", "true"}},
  {.name = "AskingBeforeCompiling", .outcome = Outcome::compiled, .early = [](Caller& c) { c.fetch(); c.lower("k<float>"); }},
  {.name = "NamingAfterCompiling", .outcome = Outcome::compiled, .late = [](Caller& c) { c.add_name("k<int>"); }},
  {.name = "LoweringAnUnknownName", .outcome = Outcome::compiled, .late = [](Caller& c) { c.lower("k<int>"); }},
  {.name = "CompilingTwice", .outcome = Outcome::compiled, .late = [](Caller& c) { c.compile({"-arch=compute_80"}); }},
  {.name = "NullsAfterCompiling", .outcome = Outcome::compiled, .late = [](Caller& c) { c.misuse(); }},
  {.name = "NullsBeforeCompiling", .outcome = Outcome::rejected, .early = [](Caller& c) { c.misuse(); }},
};
// clang-format on

Caller play(const Case& script, const std::string& library) {
  Caller caller(library);
  caller.create(script.source, script.file, script.headers);
  for (const char* name : script.names) caller.add_name(name);
  if (script.early) script.early(caller);
  caller.compile(script.options);
  if (script.late) script.late(caller);
  caller.fetch();
  for (const char* name : script.names) caller.lower(name);
  caller.destroy();
  return caller;
}

class DropIn : public ::testing::TestWithParam<Case> {};

TEST_P(DropIn, AnswersAsNvrtcDoes) {
  const ScratchFolder folder;
  const ScopedVariable statistics(drop_in::kStatisticsVariable, write_file(folder / "records", ""));
  Case script = GetParam();
  // So that no case hits what another compiled.
  const std::string unique = concat("-DCASE_", script.name);
  if (!script.options.empty()) script.options.insert(script.options.begin(), unique.c_str());
  const Caller real = play(script, private_compiler().toolkit().library);
  for (const Outcome expected : {script.outcome, script.outcome == Outcome::compiled ? Outcome::hit : script.outcome}) {
    const size_t recorded = read_file(folder / "records").size();
    const Caller ours = play(script, program_path("libwhittle-nvrtc.so"));
    EXPECT_EQ(ours.transcript, real.transcript);
    EXPECT_EQ(join(image::compare_ptx(real.ptx, ours.ptx, is_builtin_constant).differences, "\n"), "");
    EXPECT_TRUE(ours.binary == real.binary || !nvrtc_is_at_least(12, 3));  // Older ones hold those constants.
    const auto first = decode<drop_in::Record>(read_file(folder / "records").substr(recorded, sizeof(drop_in::Record)));
    EXPECT_TRUE(first && first->outcome == expected) << (first ? static_cast<int>(first->outcome) : -1);
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, DropIn, ::testing::ValuesIn(kCases), [](const auto& test) { return test.param.name; });

/// Returns how the drop-in dealt with the script's first compile.
Outcome outcome_of(const Case& script, std::string& transcript) {
  const ScratchFolder folder;
  const ScopedVariable statistics(drop_in::kStatisticsVariable, write_file(folder / "records", ""));
  transcript = play(script, program_path("libwhittle-nvrtc.so")).transcript;
  const std::string first = read_file(folder / "records").substr(0, sizeof(drop_in::Record));
  return decode<drop_in::Record>(first).value_or(drop_in::Record()).outcome;
}

TEST(DropInLibrary, HitsAKernelWithAWarningAtANewPath) {
  Case script{"", Outcome::compiled, {"-arch=sm_86"}};
  for (const char* file : {"/a1/one.cubin.cu", "/b2/two.cubin.cu"}) {
    script.file = file;
    std::string transcript;
    EXPECT_EQ(outcome_of(script, transcript), std::exchange(script.outcome, Outcome::hit));
    EXPECT_EQ(transcript, play(script, private_compiler().toolkit().library).transcript);
    EXPECT_TRUE(has_text(transcript, concat(file, "(2): warning")));
  }
}

TEST(DropInLibrary, NeverGivesTheConstantsOfAnEarlierHeader) {
  const auto ptx_with = [](int value, std::string_view comment) {
    const std::string header = concat("constexpr int unused = ", value, ";");
    const std::string source = concat("#include \"h.h\"\n__global__ void constants() {}\n", comment);
    const Case script{"", {}, {"-arch=compute_90"}, source.c_str(), {"h.h", header.c_str()}, "k.cu", {}};
    return play(script, program_path("libwhittle-nvrtc.so")).ptx;
  };
  EXPECT_TRUE(has_text(ptx_with(1111, ""), "1111"));
  EXPECT_TRUE(has_text(ptx_with(2222, ""), "2222"));
  EXPECT_FALSE(contains(ptx_with(1111, "// New."), "2222"));
}

TEST(DropInLibrary, IsNotAffectedByTheOptionsOfAProgramThatItPassedOn) {
  const auto ptx_with = [](int number, std::vector<const char*> options) {
    const std::string source = concat("__global__ void k(const int* in, int* out) { *out = *in + ", number, "; }");
    const Case script{"", {}, std::move(options), source.c_str(), {}, "k.cu", {}};
    return play(script, program_path("libwhittle-nvrtc.so")).ptx;
  };
  EXPECT_TRUE(has_text(ptx_with(1, {"-arch=compute_90"}), "ld.global.u32"));
  EXPECT_TRUE(has_text(ptx_with(2, {"-arch=compute_90", "-restrict", "-diag-error=177"}), "ld.global"));
  EXPECT_TRUE(has_text(ptx_with(3, {"-arch=compute_90"}), "ld.global.u32"));
}

TEST(DropInLibrary, NeitherLosesNorInventsADiagnostic) {
  struct Sample {
    const char* header;
    const char* before = "";
    const char* after = "";
  };
  const std::vector<Sample> samples{
      {"inline __device__ int unused() { int idle; return 1; }"},
      {"inline __device__ int unused() { return missing; }"},
      {"struct Unused { __device__ int f() { } };"},
      {"inline int host_only() { return 1; }"},
      {"static __device__ int unused() { return 1; }\nstatic __device__ int idle;\nnamespace { __device__ void g() {} "
       "}"},
      {"template <class T> __device__ void f() { T idle; }\ninline __device__ void unused() { f<int>(); }"},
      {"#pragma nv_diag_error 47\n#define V 1", "", "#define V 2"},
      {"#pragma nv_diag_suppress 47\n#define V 1", "", "#define V 2"},
      {"#pragma nv_diag_suppress 47\n#define V 1\n#define V 2"},
      {"#pragma nv_diag_warning 193\n#if UNDEFINED\n#endif"},
      {"#define V 1", "", "__global__ void early() { int idle; }\n#define V 2"},
      {"#define V 1\n#define V 2", "", "__global__ void late() { int idle; }"},
      {"inline __device__ void first() { int idle; }\n#warning second"},
      {"#pragma message(\"hello\")\n#pragma no_such_pragma", "", "#pragma message(\"again\")\n#pragma nor_this"},
      {"#pragma nv_diag_suppress 177\ninline __device__ void unused() {}", "", "__global__ void quiet() { int idle; }"},
      {"#define IDLE(x) int x; int x##2", "", "__global__ void in_macro() { IDLE(idle); }"},
      {"inline __device__ int unused() { return helper(N); }",
       "constexpr int N = 4;\nstatic __device__ int helper(int x) { return x; }"},
      {"static __device__ int helper();\ninline __device__ int unused() { return helper(); }", "",
       "static __device__ int helper() { return 1; }"},
      {"[[deprecated]] __device__ int old();\ninline __device__ int unused() { return old(); }"},
  };
  for (const Sample& sample : samples) {
    // The first kernel builds the header index, and the later ones find it.
    for (int round = 0; round < 3; ++round) {
      const std::string source = concat(sample.before, "\n#include \"h.h\"\n__global__ void k(int* p) { *p = ", round,
                                        "; }\n", sample.after, "\n");
      const Case script{"", {}, {"-arch=compute_90"}, source.c_str(), {"h.h", sample.header}, "k.cu", {}};
      EXPECT_EQ(play(script, program_path("libwhittle-nvrtc.so")).transcript,
                play(script, private_compiler().toolkit().library).transcript)
          << round << "\n"
          << sample.header;
    }
  }
}

TEST(DropInLibrary, SeesAnErrorInAHeaderThatOnlyOneSourceCauses) {
  for (const char* header :
       {"__device__ inline int g(int);\n__device__ inline int unused() { return g(1); }",
        "__device__ inline int g(int);\ntemplate <class T> __device__ int f(T x) { return g(x); }\n"
        "__device__ inline int unused() { return f(1); }"}) {
    for (const char* rest : {"__device__ inline int g(int) { return 1; }", ""}) {
      const std::string source = concat("#include \"h.h\"\n__global__ void k() {}\n", rest);
      const Case script{"", {}, {"-arch=compute_90"}, source.c_str(), {"h.h", header}, "k.cu", {}};
      EXPECT_EQ(play(script, program_path("libwhittle-nvrtc.so")).transcript,
                play(script, private_compiler().toolkit().library).transcript)
          << header << rest;
    }
  }
}

TEST(DropInLibrary, RejectsASourceThatHasTheNameOfItsHeader) {
  for (const char* file : {"k.cu", "h.h"}) {
    const Case script{"", {}, {"-arch=compute_90"}, kIncluding, kHeader, file};
    EXPECT_EQ(play(script, program_path("libwhittle-nvrtc.so")).transcript,
              play(script, private_compiler().toolkit().library).transcript);
  }
}

TEST(DropInLibrary, SlicesForAClientThatAllowsPrecompiledHeadersUnlessItNamesAFile) {
  const ToolkitInfo toolkit = private_compiler().toolkit();
  if (!nvrtc_is_at_least(12, 8)) GTEST_SKIP() << "this NVRTC has no precompiled headers";
  const ScratchFolder folder;
  const std::string place = "--pch-dir=" + folder.path();
  const std::string file = "--create-pch=" + folder / "own.pch";
  std::string transcript;
  EXPECT_EQ(outcome_of({"", {}, {"-arch=sm_89", "--pch", place.c_str()}}, transcript), Outcome::compiled);
  EXPECT_EQ(transcript, play({"", {}, {"-arch=sm_89"}}, toolkit.library).transcript);
  EXPECT_EQ(outcome_of({"", {}, {"-arch=sm_89", "-pch", "--pch-verbose=true"}}, transcript), Outcome::hit);
  EXPECT_EQ(outcome_of({"", {}, {"-arch=sm_89", "--pch", "--pch-dir=/nowhere"}}, transcript), Outcome::rejected);
  EXPECT_EQ(outcome_of({"", {}, {"-arch=sm_89", file.c_str()}}, transcript), Outcome::passed_on);
  EXPECT_TRUE(stamp_of(folder / "own.pch"));
}

/// Without the versions that follow an @.
std::vector<std::string> exports_of(const std::string& library) {
  const std::string listing = run_process({"nm", "-D", "--defined-only", "--format=just-symbols", library}).output;
  std::vector<std::string> names;
  for (const std::string_view line : split(trim(listing), '\n')) names.emplace_back(before(line, "@"));
  return names;
}

TEST(DropInLibrary, ExportsNvrtcsWholeApiAndLittleElse) {
  const std::vector<std::string> ours = exports_of(program_path("libwhittle-nvrtc.so"));
  ASSERT_GT(ours.size(), 20);
  for (const std::string& name : exports_of(private_compiler().toolkit().library))
    EXPECT_TRUE(!name.starts_with("nvrtc") || std::ranges::count(ours, name) == 1) << name;
  for (const std::string& name : ours) EXPECT_TRUE(name.starts_with("nvrtc") || name == "dlsym") << name;
}

}  // namespace
}  // namespace whittle::testing
