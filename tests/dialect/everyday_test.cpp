#include <array>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>

#include "headers/embedded.hpp"
#include "helpers.hpp"

namespace whittle::testing {
namespace {

Image compile(const std::string& source) { return private_compiler().compile(ptx_request(source)); }

class Everyday : public ::testing::TestWithParam<std::string> {};

TEST_P(Everyday, CompilesUnlessStrict) {
  Request request{.file = source_path(GetParam()), .arch = "sm_90"};
  const Image image = private_compiler().compile(request);
  EXPECT_TRUE(image.report().lenient);
  EXPECT_EQ(image.symbol("probe"), "probe");
  EXPECT_EQ(image.log(), "");
  const ScopedVariable variable("WHITTLE_HOST_COMPILER", "none");
  EXPECT_EQ(private_compiler().compile(request).symbol("probe"), "probe");
  request.strict = true;
  EXPECT_THROW(private_compiler().compile(request), CompileError);
}

INSTANTIATE_TEST_SUITE_P(Files, Everyday, ::testing::ValuesIn(kernels_in("tests/kernels/everyday")),
                         [](const auto& test) { return as_test_name(name_of(test.param)); });

TEST_F(Gpu, EverydayFilesGiveNvccsResults) {
  const ScratchFolder folder;
  for (const std::string& file : kernels_in("tests/kernels/everyday")) {
    const Finished nvcc = run_process({"nvcc", "-cubin", "--expt-relaxed-constexpr", "-arch=" + context().arch(),
                                       source_path(file), "-o", folder / "k.cubin"});
    if (nvcc.status == 127) GTEST_SKIP() << "there is no nvcc";
    ASSERT_EQ(nvcc.status, 0) << nvcc.errors;
    for (const float input : {2.0F, 1e20F, NAN}) {
      const auto bits_from = [input](const Module& module) {
        const DeviceMemory values(context(), std::vector<float>(32, input));
        Stream(context()).launch(module.kernel("probe"), {.block = 32}, values);
        return values.download<uint32_t>();
      };
      EXPECT_EQ(bits_from(context().load(default_compiler().compile({.file = source_path(file)}))),
                bits_from(context().load_file(folder / "k.cubin")))
          << file << " " << input;
    }
  }
}

// The host's compiler is nvcc's too, so its values are the right ones.
#define SAME_VALUE(name) \
  concat("static_assert(" #name " == ", hexadecimal(name), " && sizeof(" #name ") == ", sizeof(decltype(name)), ");\n")
#define SAME_TYPE(name)                                            \
  concat("static_assert(sizeof(std::" #name ") == ", sizeof(name), \
         " && (" #name "(-1) < 1) == ", name(-1) < 1 ? 1 : 0, ");\n")

template <class T>
std::string hexadecimal(T value) {
  std::array<char, 64> digits{};
  if constexpr (std::is_integral_v<T>)
    return concat("(decltype(", value < 0 ? "0L" : "0UL", "))", static_cast<uint64_t>(value), "UL");
  else
    return "0x" +
           std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, std::chars_format::hex).ptr);
}

class StandIns : public ::testing::Test {
  const ScopedVariable variable_{"WHITTLE_HOST_COMPILER", "none"};
};

TEST_F(StandIns, AgreeWithTheHostsHeaders) {
  const std::string checks =
      concat(SAME_VALUE(INT_MIN), SAME_VALUE(UINT_MAX), SAME_VALUE(LONG_MAX), SAME_VALUE(ULLONG_MAX),
             SAME_VALUE(SHRT_MIN), SAME_VALUE(INT64_MIN), SAME_VALUE(UINT32_MAX), SAME_VALUE(UINT8_MAX),
             SAME_VALUE(SIZE_MAX), SAME_VALUE(INT_FAST16_MAX), SAME_VALUE(FLT_MAX), SAME_VALUE(FLT_MIN),
             SAME_VALUE(FLT_EPSILON), SAME_VALUE(DBL_MAX), SAME_VALUE(DBL_MIN), SAME_VALUE(DBL_EPSILON),
             SAME_VALUE(FLT_MIN_EXP), SAME_VALUE(M_PI), SAME_VALUE(M_E), SAME_VALUE(M_LOG2E), SAME_VALUE(M_2_SQRTPI),
             SAME_VALUE(M_SQRT1_2), SAME_VALUE(M_LN10), SAME_TYPE(int8_t), SAME_TYPE(uint16_t), SAME_TYPE(int_fast32_t),
             SAME_TYPE(uint_least16_t), SAME_TYPE(uintptr_t), SAME_TYPE(intmax_t));
  EXPECT_TRUE(has_constant(
      compile(storing("offsetof(dim3, z) + sizeof(uint)", "#include <cstdint>\n#include <float.h>\n" + checks)), 12));
}

TEST_F(StandIns, InfinityAndNanAreConstantsWithTheUsualBits) {
  EXPECT_TRUE(
      has_constant(compile(storing("__float_as_int(kValue)", "constexpr float kValue = INFINITY;")), 0x7f800000));
  EXPECT_TRUE(has_constant(compile(storing("__float_as_int(kValue)", "constexpr float kValue = NAN;")), 0x7fc00000));
}

TEST_F(StandIns, NamesThatNvccsHeadersBringAlongNeedNoInclude) {
  EXPECT_TRUE(has_constant(
      compile(storing("std::is_same_v<uint, unsigned> + std::numeric_limits<int8_t>::max() + std::min(2, 3)")), 130));
}

TEST_F(StandIns, WorkBeforeAndAfterLibcuxx) {
  std::string ours;
  for (const auto& header : headers::embedded_headers()) {
    const bool is_everywhere = header.first != "optional" && header.first != "span" && header.first != "concepts";
    if (is_everywhere && header.first != "intrinsics.h" && header.first != "empty.txt" &&
        !header.first.starts_with("nvcc/"))
      ours += concat("#include <", header.first, ">\n");
  }
  const std::string theirs =
      "#include <cuda/std/cstdint>\n#include <cuda/std/climits>\n#include <cuda/std/cmath>\n#include <cuda/atomic>\n";
  const std::string uses = R"(
    static_assert(std::is_same_v<int64_t, long> && std::is_same_v<cuda::std::uint64_t, std::uint64_t>);
    using namespace std;
    __device__ int f() {
      auto [a, b] = std::make_tuple(std::max({1, 2}), std::move(std::array<int, 1>{3})[0]);
      return a * b + sqrt(16) + std::pow(2.0f, 2.0) + cuda::std::sqrt(9) + std::numeric_limits<uint8_t>::max() + min(1, 2);
    })";
  for (const std::string& includes : {ours + theirs, theirs + ours}) {
    const Image image = compile(storing("f()", includes + uses));
    EXPECT_EQ(image.log(), "");
    EXPECT_EQ(image.symbol("probe"), "probe");
  }
}

TEST_F(StandIns, YieldToTheUsersHeadersAndNames) {
  const ScratchFolder folder;
  const Compiler compiler = private_compiler();
  const Request request{.source = storing("sizeof(uint16_t) + INT_MAX / INT_MAX",
                                          "#include <stdint.h>\n#include \"float.h\"\n#include <vector>"),
                        .file = folder / "k.cu",
                        .arch = "sm_90",
                        .emit = Emit::ptx,
                        .include_dirs = {folder / "inc"}};
  EXPECT_TRUE(has_constant(compiler.compile(request), 3));
  EXPECT_EQ(compiler.compile(request).report().cache, CacheOutcome::memory);
  write_file(folder / "inc/stdint.h", "typedef double uint16_t;\n");
  EXPECT_TRUE(has_constant(compiler.compile(request), 9));
  write_file(folder / "float.h", "#define sizeof(x) 100\n");
  EXPECT_TRUE(has_constant(compiler.compile(request), 101));

  const std::string own = "typedef unsigned long long uint64_t;\nconstexpr int M_PI = 3;\n#define INFINITY 4\n";
  EXPECT_FALSE(compile(storing("M_PI + INFINITY", own)).report().lenient);
  EXPECT_TRUE(has_constant(compile(storing("M_PI + INFINITY + CHAR_BIT", own)), 15));
}

TEST_F(StandIns, LeaveHostCodeOutAndClassesKeepTheirLayout) {
  const Image image =
      private_compiler().compile({.source = storing("sizeof(Derived) * 100 + sizeof(Shape) + twice(kSize)", R"(
    #include <map>
    #include <string>
    using namespace std::chrono;
    namespace fs = std::filesystem;
    static std::map<std::string, std::vector<int>> out;
    const char* name = "host";
    constexpr int half(int n) { return n / 2; }
    const int kSize = half(2);
    int twice(const std::string& text) { return std::stoi(text); }
    __host__ __device__ int twice(int name) { return 2 * name; }
    struct Base { Base(FILE* file) { fread(this, 1, 1, file); } int a; char b; void print() { std::cout << a; } };
    struct Derived : Base { char c; };
    struct Shape { virtual ~Shape() { puts(name); } virtual std::string label() const = 0; };
    struct Timer { std::chrono::steady_clock::time_point start; };
    template <class T> __global__ void later(T*) {}
    template <class T> void launch(T* p) { later<<<1, 1>>>(p); }
    template void launch(float*);
    int main() try { launch(&out); } catch (...) {})"),
                                  .kernels = {"probe", "later<char>"},
                                  .arch = "sm_90",
                                  .emit = Emit::ptx});
  EXPECT_TRUE(has_constant(image, 810));
}

TEST(HostCode, UsedByDeviceCodeIsAnErrorAtThatLine) {
  const std::string host = "#include <iostream>\nint helper() { return 1; }";
  EXPECT_TRUE(fails_with(ErrorKind::compile,
                         "source.cu(3): error: identifier \"helper\" is undefined in device code: it is host code",
                         [&] { compile(storing("helper()", host)); }));
  EXPECT_TRUE(fails_with(ErrorKind::compile,
                         "source.cu(3): error: identifier \"operator!\" is undefined in device code",
                         [&] { compile(storing("!std::cout", host)); }));
  EXPECT_TRUE(fails_with(ErrorKind::compile, "source.cu(3)",
                         [&] { compile(storing("1", host + "\n__device__ void unused() { int x = ; }")); }));
}

TEST(HostCode, ATemplateKernelWithoutAnInstanceGetsAWarning) {
  EXPECT_TRUE(has_text(compile("template <class T> __global__ void k(T*) {}").log(), "--kernel 'k<float>'"));
}

class SavedFiles : public ::testing::TestWithParam<HeaderMode> {
 protected:
  std::string code(const std::string& project, const std::function<std::string(std::string)>& save) const {
    write_file(folder / project + "/inc/sub/b.h", save("#pragma once\n#define B \\\n 2\n"));
    write_file(folder / project + "/inc/sub/a.h",
               save("#pragma once\n#include \"b.h\"\n__device__ inline int a() { return B; }\n"));
    const std::string main =
        write_file(folder / project + "/k.cu",
                   save("#include <sub/a.h>\n#include \"inc/sub/a.h\"" + storing("a() + __LINE__ + L\"x\"[0]")));
    const Image image = Compiler().compile({.file = main,
                                            .arch = "sm_90",
                                            .emit = Emit::ptx,
                                            .header_mode = GetParam(),
                                            .include_dirs = {folder / project + "/inc"}});
    EXPECT_EQ(image.report().header_mode, GetParam());
    EXPECT_FALSE(image.report().lenient);
    return image.code();
  }

  ScratchFolder folder;
};

TEST_P(SavedFiles, GiveTheCodeOfTheCleanOnes) {
  const std::string clean = code("clean", [](std::string text) { return text; });
  EXPECT_EQ(code("crlf", [](const std::string& text) { return join(split(text, '\n'), "\r\n"); }), clean);
  EXPECT_EQ(code("bom", [](const std::string& text) { return "\xEF\xBB\xBF" + text; }), clean);
  EXPECT_NE(
      code("bom",
           [](const std::string& text) { return "\xEF\xBB\xBF" + (contains(text, " 2") ? "#define B 3\n" : text); }),
      clean);
  EXPECT_EQ(code("unended", [](const std::string& text) { return std::string(trim(text)); }), clean);
  EXPECT_EQ(
      code("it's \"d\xC3\xA9j\xE0\" here", [](const std::string& text) { return "/* \xE9 \xE6\xBC\xA2 */" + text; }),
      clean);
}

TEST_P(SavedFiles, WithCarriageReturnsAloneGetTheCauseNamed) {
  for (const char* header : {"#pragma once\r#define B 2\r", "#ifndef B\r#define B 2\r#endif\r"}) {
    EXPECT_TRUE(fails_with(ErrorKind::compile, "b.h' ends its lines with CR alone", [&] {
      code("cr", [&](const std::string& text) { return contains(text, " 2") ? header : text; });
    }));
  }
}

TEST_P(SavedFiles, InUtf16GetTheCauseNamed) {
  const auto widen = [](std::string_view text) {
    std::string wide = "\xFF\xFE";
    for (const char c : text) wide += {c, '\0'};
    return wide;
  };
  EXPECT_TRUE(fails_with(ErrorKind::usage, "k.cu' is in UTF-16", [&] { code("all", widen); }));
  EXPECT_TRUE(fails_with(ErrorKind::compile, "b.h' is in UTF-16", [&] {
    code("one", [&](const std::string& text) { return contains(text, " 2") ? widen(text) : text; });
  }));
}

INSTANTIATE_TEST_SUITE_P(Files, SavedFiles, ::testing::Values(HeaderMode::sliced, HeaderMode::stock),
                         [](const auto& test) { return std::string(to_string(test.param)); });

}  // namespace
}  // namespace whittle::testing
