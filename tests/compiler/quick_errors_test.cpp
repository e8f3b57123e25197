#include <random>

#include "helpers.hpp"
#include "slice/syntax/lexer.hpp"

namespace whittle::testing {
namespace {

constexpr std::string_view kTypoSource = R"(#include <cuda_fp16.h>
#include "own.h"
#define TWICE(x) ((x) + (x))
namespace ns {
template <class T> struct Box { T value; __device__ T get() const { return value; } };
}
__device__ float helper(float x) { return TWICE(x) * own(2); }
__global__ void first(const __half* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  ns::Box<float> box{__half2float(in[i])};
  if (i < n) out[i] = helper(box.get());
}
__global__ void second(int* p) { *p = 1; }
)";

Request typo_request(std::string source) {
  Request request = ptx_request(std::move(source));
  request.headers = {{"own.h", "template <class T> __device__ T own(T x) { return x + 1; }\n"}};
  return request;
}

Request with_typo(std::string_view from, std::string_view to) {
  return typo_request(std::string(kTypoSource).replace(kTypoSource.find(from), from.size(), to));
}

/// Returns nothing if the request compiles.
std::optional<std::string> errors_of(const Compiler& compiler, const Request& request) {
  try {
    compiler.compile(request);
    return std::nullopt;
  } catch (const CompileError& error) {
    return error.log();
  }
}

std::optional<std::string> stock_errors_of(Request request) {
  request.header_mode = HeaderMode::stock;
  return errors_of(private_compiler(), request);
}

size_t count_attempts(const CapturedLog& log) {
  const std::vector<std::string_view> lines = split(log.text(), '\n');
  return static_cast<size_t>(std::ranges::count_if(lines, [](auto line) { return contains(line, "an attempt at"); }));
}

TEST(QuickErrors, ATypoTakesOneAttemptAndGetsStocksLog) {
  const Compiler compiler = private_compiler();
  compiler.compile(typo_request(std::string(kTypoSource)));
  for (const auto& [from, to] : {std::pair{"helper(box", "helpr(box"},
                                 {"box.get()", "box.gett()"},
                                 {"threadIdx.x;", "threadIdx.x"},
                                 {"TWICE(x) *", "TWICE(xyzzy) *"},
                                 {"return value;", "return valu;"},
                                 {"ns::Box", "nss::Box"},
                                 {"(i < n)", "(i < n"},
                                 {"*p = 1; }", "*p = 1;"}}) {
    const Request request = with_typo(from, to);
    const std::optional<std::string> expected = stock_errors_of(request);
    ASSERT_TRUE(expected) << to;
    const CapturedLog log(LogLevel::debug);
    EXPECT_EQ(errors_of(compiler, request), expected);
    EXPECT_EQ(count_attempts(log), 1) << log.text();
  }
}

TEST(QuickErrors, AKernelThatWasNotAskedForAddsItsErrorsAsWithStock) {
  Request request = with_typo("helper(box", "helpr(box");
  request.source += "__global__ void third() { missing(); }\n";
  request.kernels = {"first"};
  EXPECT_EQ(errors_of(private_compiler(), request), stock_errors_of(request));
}

TEST(QuickErrors, WhatTheSliceCannotQuoteIsStillStocks) {
  for (const auto& [from, to] : {std::pair{"return TWICE", "__device__ TWICE"},
                                 {"__global__ void second", "__launch_bounds__(x) __global__ void second"},
                                 {"*p = 1;", "__shfl_sync(1, p, 1);"},
                                 {"*p = 1;", "\n#line 40 \"gone.py\"\n*p = TWICE(missing);"}}) {
    Request request = with_typo(from, to);
    request.strict = true;
    EXPECT_EQ(errors_of(private_compiler(), request), stock_errors_of(request)) << to;
  }
}

TEST(QuickErrors, AnErrorThatOnlyTheSliceHasIsNotReported) {
  Request request = ptx_request(storing("1", "static __device__ int count;\n#include \"large.h\""));
  std::string& header = request.headers["large.h"] = R"(
template <class T, class = void> struct Complete { enum { value = 0 }; };
template <class T> struct Complete<T, decltype(void(sizeof(T)))> { enum { value = 1 }; };
struct Late;
template <class T> using Alias = Complete<T>;
typedef Late Same;
inline __device__ int early() { return count + Alias<Same>::value; }
struct Late {};
)";
  for (int i = 0; i < 3000; ++i) header += concat("inline __device__ int f", i, "() { return 1; }\n");
  request.strict = true;
  request.options = {"--diag-error=177"};
  EXPECT_EQ(errors_of(private_compiler(), request), std::nullopt);
  request.options.clear();
  request.source += "static_assert(!Complete<Late>::value, \"\");";
  EXPECT_EQ(errors_of(private_compiler(), request), std::nullopt);
}

TEST(QuickErrors, AnErrorInsideALibraryIsLeftToStockHeaders) {
  Request request = ptx_request(storing("cuda::std::array<void, 2>().size()", "#include <cuda/std/array>"));
  request.strict = true;
  const std::optional<std::string> expected = stock_errors_of(request);
  const CapturedLog log(LogLevel::debug);
  EXPECT_EQ(errors_of(private_compiler(), request), expected);
  EXPECT_EQ(count_attempts(log), 2);
}

TEST(QuickErrors, ANameThatOnlyNvccDeclaresIsNoTypo) {
  for (const char* expression : {"INT_MAX / 1740262", "sizeof(ssize_t) + 1226"}) {
    const Image image = private_compiler().compile(ptx_request(storing(expression)));
    EXPECT_TRUE(image.report().lenient) << expression;
    EXPECT_TRUE(has_constant(image, 1234)) << expression;
  }
}

TEST(QuickErrors, NorIsANameThatNvccsMacrosLeadTo) {
  for (const char* before :
       {"#define VERSION (__GNUC__ * 100)\n#if VERSION > 400\n#define fetch() 1234\n#endif",
        "#define LIMIT INT_MAX\n#if LIMIT > 100\n#define fetch() 1234\n#endif",
        "#if GIVEN > 3\n#define fetch() 1234\n#endif",
        "#ifndef __GNUC__\n#define __GNUC__ 0\n#endif\n#if __GNUC__\n#define fetch() 1234\n#endif",
        "#define P(a, b) a##b\n#define Q(a, b) P(a, b)\n#define f8() 1234\n#define fetch Q(f, CHAR_BIT)"}) {
    Request request = ptx_request(storing("fetch()", before));
    request.defines = {"GIVEN=__GNUC__"};
    EXPECT_EQ(errors_of(private_compiler(), request), std::nullopt) << before;
  }
}

// WHITTLE_TEST_SEEDS=2000 makes a long run of it.
TEST(QuickErrors, RandomTyposGetStocksLog) {
  const unsigned seeds = parse_number<unsigned>(environment("WHITTLE_TEST_SEEDS")).value_or(40);
  const Compiler compiler = private_compiler();
  const std::vector<slice::Lexeme> tokens = slice::lex(kTypoSource.substr(kTypoSource.find("namespace")));
  unsigned rejected = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    const std::string_view token = tokens[random() % tokens.size()].text;
    const std::vector<std::string> typos{"", concat(token, " ", token), concat(token, "x"),
                                         std::string(tokens[random() % tokens.size()].text)};
    Request request = typo_request(std::string(kTypoSource)
                                       .replace(static_cast<size_t>(token.data() - kTypoSource.data()), token.size(),
                                                typos[random() % typos.size()]));
    request.strict = true;
    const std::optional<std::string> expected = stock_errors_of(request);
    rejected += expected ? 1U : 0U;
    EXPECT_EQ(errors_of(compiler, request), expected) << "seed " << seed << "\n" << request.source;
  }
  EXPECT_GT(rejected, seeds / 2);
}

TEST(QuickErrors, AKernelThatUsesTooMuchOfAResourceIsCompiledOnlyOnce) {
  const CapturedLog log(LogLevel::debug);
  const Request request{
      .source = "__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; __syncthreads(); *p = s[0]; }",
      .arch = "sm_90"};
  EXPECT_TRUE(
      fails_with(ErrorKind::compile, "uses too much shared data", [&] { private_compiler().compile(request); }));
  EXPECT_FALSE(contains(log.text(), "an attempt at")) << log.text();
}

}  // namespace
}  // namespace whittle::testing
