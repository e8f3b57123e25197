#include <set>

#include "helpers.hpp"
#include "image/ptx.hpp"

namespace whittle::testing {
namespace {

enum class Needs { nothing, host_headers };

struct NvccCase {
  const char* name;
  Needs needs;
  const char* before;
  const char* expression;
  int value;
  const char* option = "-std=c++17";
};

class NvccMeaning : public ::testing::TestWithParam<NvccCase> {};

TEST_P(NvccMeaning, HoldsWithTheHostsHeadersAndWithStandIns) {
  Request request = ptx_request(storing(GetParam().expression, GetParam().before));
  request.options = {GetParam().option};
  for (const char* const host : {"g++", "none"}) {
    if (GetParam().needs == Needs::host_headers && host == std::string_view("none")) continue;
    const ScopedVariable variable("WHITTLE_HOST_COMPILER", host);
    const Image image = private_compiler().compile(request);
    EXPECT_TRUE(image.report().lenient);
    EXPECT_TRUE(has_constant(image, GetParam().value)) << host << "\n" << image.code();
    EXPECT_EQ(image.log() + image.report().fallback_reason, "") << host;
  }
}

// clang-format off
const std::vector<NvccCase> kNvccCases = {
  {"ComplexHasTheHostsLayout", Needs::nothing, "#include <complex>\nstruct S { float w; std::complex<float> z; };", "sizeof(S) * 100 + alignof(std::complex<double>)", 1208},
  {"ComplexLeavesRealMathAlone", Needs::nothing, "#include <cmath>\n#include <complex>", "sizeof(std::exp(0.f)) * 10 + sizeof(std::sqrt(1.0)) + (std::complex<float>(20, 1).real() == 20)", 49},
  {"DeviceCodeMayMultiplyComplexNumbers", Needs::nothing, "#include <complex>", "((std::complex<float>(3, 4) * std::complex<float>(5, 6)).imag() == 38) + 60", 61},
  {"AHostFunctionServesDecltype", Needs::nothing, "#include <type_traits>\ntemplate <class T> struct Box {}; template <class T> std::true_type test(const Box<T>*); std::false_type test(...);", "decltype(test((Box<int>*)0))::value * 70 + decltype(test((int*)0))::value + 1", 71},
  {"AHostFunctionServesSizeof", Needs::nothing, "double half(double x) { return x / 2; }", "sizeof(half(1)) * 11", 88},
  {"AGuardedMacroYields", Needs::nothing, "#include <math.h>\n#ifndef M_PI\n#define M_PI 3.14f\n#endif", "sizeof(M_PI) * 11", 88},
  {"ANameMayLookLikeAnIntegers", Needs::nothing, "#include <limits>\n#include <cstdint>\ntypedef float interp_t;", "std::numeric_limits<interp_t>::digits", 24},
  {"Int128NeedsNoFlag", Needs::nothing, "#include <cstdint>", "uint64_t((unsigned __int128)(1UL << 63) * 154 >> 64)", 77},
  {"MathHasTheStandardsTypes", Needs::nothing, "#include <cmath>", "sizeof(std::pow(1.f, 2)) * 1000 + sizeof(pow(1.f, 2)) * 100 + sizeof(std::isnan(1.f)) * 10 + sizeof(signbit(1.))", 8811},
  {"ARenamedFunctionStillWorks", Needs::nothing, "#include <cmath>\nusing namespace std;\nstruct S { int pow = 40; };", "S().pow + isnan(NAN) + 2 * signbit(-1.f) + 4 * isinf(HUGE_VAL) + 8 * isfinite(NAN)", 47},
  {"TheUserMayHaveAStdOfTheirOwn", Needs::nothing, "#include <stdint.h>\n#ifdef __CUDACC_RTC__\nnamespace std { template <class, class> struct is_same { enum { value = 1 }; }; }\n#else\n#include <type_traits>\n#endif", "std::is_same<int, int>::value + 50", 51},
  {"ThePlatformHasItsMacros", Needs::nothing, "#include <cstdint>\n#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || BYTE_ORDER == BIG_ENDIAN || __WORDSIZE != 64 || !defined(__GNUC__)\n#error\n#endif", "__SIZEOF_POINTER__ * 11", 88},
  {"AStandardTemplateCanBeSpecialized", Needs::host_headers, "#include <limits>\nstruct F { int raw; }; namespace std { template <> struct numeric_limits<F> { __host__ __device__ static constexpr F max() { return {1000}; } }; }", "std::numeric_limits<F>::max().raw", 1000},
  {"IntegerMacrosMatchTheirTypes", Needs::nothing, "#include <algorithm>\n#include <cstdint>\n#include <limits>", "(INT_FAST32_MAX == std::numeric_limits<int_fast32_t>::max()) + std::min(int64_t(60), INT64_MAX)", 61},
  {"TheDeviceRuntimeNeedsNoInclude", Needs::nothing, "#include <stdint.h>", "(cudaGridDependencySynchronize(), 55)", 55},
  {"GccsBuiltinsWork", Needs::nothing, "#include <stdint.h>\nconstexpr int kBits = __builtin_clz(1) + __builtin_ctzll(8) + __builtin_popcount(7);", "kBits + __builtin_bswap16(0x100) + sizeof(__typeof__(kBits))", 42},
  {"GccsSyntaxWorks", Needs::nothing, "#include <stdint.h>\nint label(int) __asm__(\"other\");\n__extension__ __device__ int2 f(register int x) { __asm__ volatile(\"membar.gl;\"); typeof(x) y = 65; return (int2){x, y}; }", "f(1).y", 65},
  {"TheCounterMakesNames", Needs::nothing, "#include <stdint.h>\n#define JOIN(a, b) a##b\n#define ADD(n, x) struct JOIN(S, n) {}; __device__ int x(JOIN(S, n) = {}) { return 22; }\n#define NEW(x) ADD(__COUNTER__, x)\nNEW(f)\nNEW(g)", "f() + g()", 44},
  {"ComparisonsHaveTheirHeader", Needs::host_headers, "#include <compare>\nstruct K { int a, b; auto operator<=>(const K&) const = default; };", "(K{1, 2} < K{1, 3}) + 80", 81, "-std=c++20"},
  {"AnOlderStandardWorks", Needs::host_headers, "#include <limits>\n#include <type_traits>", "std::numeric_limits<char>::max() + std::is_same<int, int>::value", 128, "-std=c++14"},
  {"RareNamesAreThere", Needs::host_headers, "#include <cerrno>\n#include <cmath>\n#include <cstddef>\n#include <numeric>\nconstexpr int kSix = std::gcd(12, 18);", "EINVAL + kSix + std::to_integer<int>(std::byte{1}) + std::fpclassify(1.f) + !sizeof(FILE)", 33},
  {"ThrustRunsSequentially", Needs::host_headers, "#include <thrust/count.h>\n#include <thrust/execution_policy.h>\n__device__ int f() { int v[] = {1, 5, 7}; return thrust::count_if(thrust::seq, v, v + 3, [](int x) { return x > 3; }); }", "f() + 90", 92},
  {"AnIntegerSequenceMayBeLong", Needs::host_headers, "#include <utility>\ntemplate <int... I> __device__ int last(std::integer_sequence<int, I...>) { return (I, ...); }", "last(std::make_integer_sequence<int, 1000>())", 999, "-w"},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(Cases, NvccMeaning, ::testing::ValuesIn(kNvccCases),
                         [](const auto& test) { return test.param.name; });

std::set<std::string> facts_in(std::string_view ptx) {
  std::set<std::string> facts;
  for (const image::PtxDefinition& definition : image::read_definitions(ptx)) {
    if (definition.symbol.starts_with("line_")) facts.emplace(after(definition.text, "line_"));
    if (contains(definition.symbol, "has_type")) facts.insert(image::demangle(std::string(definition.symbol)));
  }
  return facts;
}

TEST(NvccMeaning, SizesLimitsMacrosAndTypesAreNvccs) {
  const std::string file = source_path("tests/kernels/nvcc/facts.cu");
  for (const char* const standard : {"-std=c++17", "-std=c++20"}) {
    for (const bool has_stand_ins : {false, true}) {
      const std::string macro = has_stand_ins ? "-DSTAND_INS" : "-DHOST_HEADERS";
      const Finished nvcc = run_process(
          {"nvcc", "-ptx", "-arch=sm_90", "--expt-relaxed-constexpr", standard, macro, file, "-o", "/dev/stdout"});
      if (nvcc.status == 127) GTEST_SKIP() << "there is no nvcc";
      const std::set<std::string> theirs = facts_in(nvcc.output);
      ASSERT_GT(theirs.size(), 150U) << nvcc.errors;
      const ScopedVariable variable("WHITTLE_HOST_COMPILER", has_stand_ins ? "none" : "g++");
      const std::set<std::string> ours =
          facts_in(private_compiler()
                       .compile({.file = file, .arch = "sm_90", .emit = Emit::ptx, .options = {standard, macro}})
                       .code());
      std::vector<std::string> different;
      std::ranges::set_symmetric_difference(theirs, ours, std::back_inserter(different));
      EXPECT_EQ(join(different, "\n"), "") << standard << " " << macro;
    }
  }
}

TEST(NvccMeaning, CanBeAskedForOutright) {
  Request request =
      ptx_request(storing("kValue", "#ifdef __NVCC__\n#define kValue 71\n#else\n#define kValue 72\n#endif"));
  EXPECT_TRUE(has_constant(private_compiler().compile(request), 72));
  request.as_nvcc = true;
  EXPECT_TRUE(has_constant(private_compiler().compile(request), 71));
  request.strict = true;
  EXPECT_TRUE(fails_with(ErrorKind::usage, "both strict", [&] { private_compiler().compile(request); }));
}

TEST(NvccMeaning, IsNotGivenToASourceThatNvrtcAcceptsAfterAnEdit) {
  const ScratchFolder folder;
  const Compiler compiler = private_compiler();
  const auto compile = [&](const char* statement) {
    return compiler.compile(
        {.source = storing(statement, "#include \"h.h\""), .file = folder / "k.cu", .emit = Emit::ptx});
  };
  write_file(folder / "h.h", "inline int helper() { return 1; }\n");
  EXPECT_TRUE(compile("1").report().lenient);
  const CapturedLog log(LogLevel::debug);
  EXPECT_TRUE(compile("2").report().lenient);
  EXPECT_FALSE(contains(log.text(), "an attempt")) << log.text();
  write_file(folder / "h.h", "__device__ int helper();\ninline int helper() { return 1; }\n");
  EXPECT_FALSE(compile("3").report().lenient);
}

TEST(NvccMeaning, WhatNvrtcCannotExpressIsAnError) {
  const auto compile = [](const char* before) {
    private_compiler().compile(ptx_request(storing("sizeof(T)", before)));
  };
  EXPECT_TRUE(fails_with(ErrorKind::compile, "vector_size",
                         [&] { compile("#include <cstdint>\ntypedef int T __attribute__((vector_size(16)));"); }));
  EXPECT_TRUE(fails_with(ErrorKind::compile, "needs_cxx20", [&] {
    compile("#include <cstdint>\nstruct E {}; struct T { [[no_unique_address]] E e; int i; };");
  }));
  const ScopedVariable variable("WHITTLE_HOST_COMPILER", "none");
  EXPECT_TRUE(
      fails_with(ErrorKind::compile, "install g++", [&] { compile("#include <string>\nusing T = std::string;"); }));
}

TEST(NvccMeaning, ASyntaxErrorHasTheCompilersMessageAndLine) {
  for (const char* const start : {"#include <cstdint>", "int main() {}", "// This one is for NVRTC."}) {
    const Request request = ptx_request(concat(start, "\n__global__ void k(float* p) {\n  p[0] = (1 + 2;\n}\n"));
    EXPECT_TRUE(fails_with(ErrorKind::compile, "source.cu(3): error: expected a \")\"",
                           [&] { private_compiler().compile(request); }));
    EXPECT_FALSE(fails_with(ErrorKind::compile, "host", [&] { private_compiler().compile(request); }));
  }
}

TEST(NvccMeaning, AHostCompilerThatDoesNotServeIsNamed) {
  const ScopedVariable variable("WHITTLE_HOST_COMPILER", "/bin/true");
  EXPECT_TRUE(fails_with(ErrorKind::environment, "'/bin/true', which is no GCC",
                         [] { private_compiler().compile(ptx_request(storing("INT_MAX"))); }));
}

}  // namespace
}  // namespace whittle::testing
