#include "helpers.hpp"
#include "image/ptx_compare.hpp"

namespace whittle::testing {
namespace {

Request file_request(const std::string& path) {
  return {.file = source_path(path), .arch = "sm_90", .emit = Emit::ptx};
}

std::string stock_code(Request request) {
  request.header_mode = HeaderMode::stock;
  return private_compiler().compile(request).code();
}

class SampleKernels : public ::testing::TestWithParam<std::string> {};

TEST_P(SampleKernels, GiveStockCodeWithoutAFallback) { EXPECT_TRUE(slices_like_stock(file_request(GetParam()))); }

const auto kByFile = [](const auto& test) { return as_test_name(name_of(test.param)); };
INSTANTIATE_TEST_SUITE_P(Speed, SampleKernels, ::testing::ValuesIn(kernels_in("tests/kernels/speed")), kByFile);
INSTANTIATE_TEST_SUITE_P(Lookup, SampleKernels, ::testing::ValuesIn(kernels_in("tests/kernels/lookup")), kByFile);
INSTANTIATE_TEST_SUITE_P(Libraries, SampleKernels, ::testing::ValuesIn(kernels_in("tests/kernels/libraries")), kByFile);

class Options : public ::testing::TestWithParam<std::string> {};

TEST_P(Options, GiveStockCode) {
  Request request = ptx_request(R"(#include "h.h"
#include <cuda_fp16.h>
extern "C" __global__ void probe(float* out) { assert(out[0] > 0); out[0] = sinf(TWICE(out[1])) / used(__half2float(__float2half(out[2]))); }
)");
  request.headers["h.h"] =
      "#define TWICE(x) ((x) + (x))\n__device__ float used(float x) { return TWICE(x) * x; }\n__device__ float "
      "unused() { return 1; }\n";
  request.options = {GetParam()};
  if (GetParam() == "-dlto") request.emit = Emit::ltoir;
  EXPECT_TRUE(slices_like_stock(request));
}

INSTANTIATE_TEST_SUITE_P(Slicer, Options,
                         ::testing::Values("-lineinfo", "-G", "-rdc=true", "-dlto", "--use_fast_math", "-std=c++03",
                                           "-std=c++11", "-std=c++14", "-std=c++17", "-std=c++20", "-default-device",
                                           "-DNDEBUG"),
                         [](const auto& test) { return as_test_name(test.param); });

TEST(EqualCode, ARawStringKeepsItsLineBreaks) {
  for (const char* literal : {"R\"(a\nb)\"", "R\"(a\\\nb)\"", "R\"(a\r\nb\\n)\"", "R\"(a\n)\" u8R\"(b\n\n)\"",
                              "R\"x()\"\n#line 7\n\n\n\n\n\n\n\n\n\n\n// b)x\""}) {
    const std::string plain = concat("__device__ const char text[] =\n", literal, ";\n");
    const std::string in_macro = concat("#define TEXT ", literal, "\n__device__ const char text[] = TEXT;\n");
    for (const auto& [header, source] : {std::pair{plain, std::string()}, {"\n", plain}, {in_macro, ""}}) {
      Request request = ptx_request(storing("text[*out]; assert(*out)", "#include \"h.h\"\n" + source));
      request.headers["h.h"] = header;
      request.options = {"-lineinfo"};
      EXPECT_TRUE(slices_like_stock(request)) << header << source;
    }
  }
}

struct Unfaithful {
  const char* reason;
  const char* header;
  const char* expression;
  const char* option = "-std=c++17";
};

// clang-format off
const std::vector<Unfaithful> kUnfaithful{
  {"raw strings", "__device__ char a[] =\nR\"(x\ny)\";\n__device__ char b[] =\nR\"(x\\ny)\";", "a[*out] + b[*out]"},
  {"raw strings", "#define RAW(x) R##x\n#if 0\nR\"(a\nb)\"\n#endif", "RAW(\"(a\\nb)\")[*out]"},
  {"macro ID", "#define ID(x) x\nID(\n#pragma pack(1)\nstruct S { char c; int i; };\n)", "sizeof(S)"},
  {"macro FOR", "#define FOR(body) for (int j = 0; j < out[1]; ++j) body", "1; FOR({\n#pragma unroll 3\nfor (int i = 0; i < out[2]; ++i) out[i] += j; })"},
  {"trigraph", "__device__ const char t[] = \"?\\\n?!\";", "t[*out]", "-std=c++14"},
  {"attribute", "namespace a { namespace b { struct T {}; } using namespace b __attribute__((strong)); __device__ inline int f(b::T) { return 1; } }\n"
                "template <class T> __device__ int f(T, ...) { return 2; }", "f(a::b::T())"},
  {"does not compile", "struct module { int v; };\n#define TYPE module\n__device__ inline int f() {\nTYPE m{1};\nreturn m.v; }", "f()", "-std=c++20"},
  {"mangled", "__device__ int first() { return 0; } __device__ int f(int x) { return x * 5; } extern \"C\" __device__ int _Z1fi(int);", "_Z1fi(*out)"},
};
// clang-format on

TEST(EqualCode, WhatASliceWouldChangeGetsStockHeaders) {
  for (const Unfaithful& source : kUnfaithful) {
    Request request = ptx_request(storing(source.expression, "#include \"h.h\""));
    request.headers["h.h"] = concat(source.header, "\n");
    request.options = {source.option};
    const Compiler compiler = private_compiler();
    for (const char* state : {"// Cold.\n", "// Over the index.\n"}) {
      request.source += state;
      const Image image = compiler.compile(request);
      EXPECT_TRUE(has_text(image.report().fallback_reason, source.reason)) << state << source.header;
      EXPECT_EQ(image.code(), stock_code(request));
    }
  }
}

TEST(EqualCode, APragmaInTheArgumentsOfAFunctionIsSliced) {
  EXPECT_TRUE(slices_like_stock(
      ptx_request(storing("call([&] {\n#pragma unroll 3\nfor (int i = 1; i < *out; ++i) out[i] = i; })",
                          "template <class F> __device__ int call(F f) { return f(), 1; }"))));
}

TEST(EqualCode, TheUnitIsNamedAfterTheSameDefinition) {
  for (const char* first :
       {"const volatile int a = 3;", "typedef volatile int V; using W = V; const W a = 3;",
        "namespace { enum E { e }; } using A = E; __device__ int u(A) { return 1; }",
        "namespace { struct L {}; } constexpr L l{}; __device__ int u(decltype(l)) { return 1; }"}) {
    Request request = ptx_request(storing("t", "#include \"h.h\""));
    request.headers["h.h"] =
        concat(first, "\n__device__ int second() { return 1; }\nnamespace { __device__ int t; }\n");
    const auto symbol_in = [](const std::string& ptx) { return std::string(before(after(ptx, "ld.global"), "]")); };
    const std::string expected = symbol_in(stock_code(request));
    EXPECT_TRUE(has_text(expected, "_INTERNAL_"));
    EXPECT_EQ(symbol_in(private_compiler().compile(request).code()), expected) << first;
  }
}

TEST(EqualCode, AHeaderMayUndefineAMacroThatTheCompilerTests) {
  Request request = ptx_request(storing("f(*out)", "#include \"h.h\""));
  request.headers["h.h"] = "#undef __NV_X\n__device__ inline int f(int __NV_X) { return __NV_X; }\n";
  request.defines = {"__NV_X=3"};
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(EqualCode, LineInformationHasTheColumnsFromBeforeMacrosExpanded) {
  Request request = ptx_request(
      "#include \"h.h\"\n#define AT(i) out[i]\n__global__ void k(int* out) { AT(0) = f(AT(\n1)) + AT(2);\nAT(\n3\n) = "
      "AT(4); }\n");
  request.headers["h.h"] = "__device__ __forceinline__ int f(int x) { return x * x; }\n";
  request.options = {"-lineinfo"};
  const auto from_kernel_on = [](const std::string& ptx) { return std::string(after(ptx, ".entry")); };
  EXPECT_TRUE(has_text(from_kernel_on(stock_code(request)), ".loc"));
  EXPECT_EQ(from_kernel_on(private_compiler().compile(request).code()), from_kernel_on(stock_code(request)));
}

TEST(EqualCode, TheComparisonSeesCodeStringsAndMissingDefinitions) {
  const auto differences = [](const std::string& a, const std::string& b) {
    return join(image::compare_ptx(stock_code(ptx_request(a)), stock_code(ptx_request(b)),
                                   [](const auto& /*absent*/) { return false; })
                    .differences,
                "\n");
  };
  EXPECT_TRUE(has_text(differences(storing("1"), storing("2")), "function probe differs"));
  EXPECT_TRUE(has_text(differences(storing("printf(\"a\")"), storing("printf(\"b\")")), "function probe differs"));
  EXPECT_EQ(differences(storing("1", "__device__ int v;"), storing("1")), "variable v is missing");
  EXPECT_EQ(differences(storing("printf(\"a\")", "__device__ void f() { printf(\"b\"); }"), storing("printf(\"a\")")),
            "");
}

TEST(EqualCode, OnlyTheKernelsAskedForAreCompiled) {
  Request request = file_request("tests/kernels/speed/many_kernels.cu");
  request.kernels = {"gamma_double"};
  EXPECT_TRUE(slices_like_stock(request));
  const std::string code = private_compiler().compile(request).code();
  EXPECT_EQ(code.find(".entry"), code.rfind(".entry"));
}

TEST(EqualCode, AKernelThatSharesAFunctionThatIsNotInlinedStays) {
  Request request = ptx_request(R"(static __device__ __noinline__ int scaled(int x, int by) { return x * by; }
    __global__ void a(int* p) { *p = scaled(*p, 3); }
    __global__ void b(int* p) { *p = scaled(*p, 5); }
    __global__ void c(int* p) { *p = 1; })");
  request.kernels = {"a"};
  EXPECT_TRUE(slices_like_stock(request));
  EXPECT_FALSE(nvrtc_is_at_least(12, 4) && has_text(private_compiler().compile(request).code(), "_Z1cPi"));
}

TEST(EqualCode, LeavingKernelsOutAddsNoWarning) {
  const std::string shared = R"(static __device__ int helper(int x) { return x + 1; }
    static __device__ int helper(float x) { return 2; }
    static __device__ int last, other;
    namespace { struct S { __device__ int m() { return 1; } }; }
    static constexpr int kTile = 4;
    __global__ void b(int* p) { int x = kTile; *p = helper(last) + helper(1.F) + S().m() + x + other; }
  )";
  for (const char* own : {"__global__ void a(int* p) { last = *p; }", "__global__ void a(int* p) { int x; }",
                          "static __device__ int never() { return 2; }\n__global__ void a() { int x; }",
                          "static __device__ int never() { return 2; }\n__global__ void a() {}"}) {
    Request request = ptx_request(shared + own);
    request.kernels = {"a"};
    const std::string log = private_compiler().compile(request).log();
    request.header_mode = HeaderMode::stock;
    EXPECT_EQ(log, private_compiler().compile(request).log());
  }
}

TEST(EqualCode, ATrimmedFileCompilesByItselfWithAndWithoutTheBuiltInHeader) {
  for (const char* file : {"tests/kernels/speed/groups_transpose.cu", "tests/kernels/lookup/builtin_overloads.cu"}) {
    const std::string stock = stock_code(file_request(file));
    Request trimmed = ptx_request(private_compiler().trim(file_request(file)));
    EXPECT_FALSE(has_text(trimmed.source, "#include"));
    for (const char* option : {"-DNOTHING", "-D__CUDA_RUNTIME_H__"}) {
      trimmed.options = {option};
      const auto is_variable = [](const image::PtxDefinition& absent) {
        return absent.kind == image::PtxDefinition::Kind::variable;
      };
      EXPECT_EQ(join(image::compare_ptx(stock, stock_code(trimmed), is_variable).differences, "\n"), "")
          << file << " " << option;
    }
  }
}

TEST(MinimalHeaders, GiveStockCodeForEveryOverload) {
  Request request = ptx_request(R"(
    template <class T> __device__ void shuffle(T* p) {
      *p = __shfl_sync(1, *p, 1) + __shfl_up_sync(1, *p, 1) + __shfl_down_sync(1, *p, 1, 16) + __shfl_xor_sync(1, *p, 1);
    }
    __constant__ int bias;
    extern "C" __global__ void __launch_bounds__(64) probe(char* p, const __grid_constant__ float4 v) {
      __shared__ __align__(16) int tile[64];
      shuffle(p), shuffle((short*)p), shuffle((int*)p), shuffle((unsigned*)p), shuffle((long*)p), shuffle((unsigned long*)p);
      shuffle((long long*)p), shuffle((unsigned long long*)p), shuffle((float*)p), shuffle((double*)p);
      tile[threadIdx.x] = __ballot_sync(__activemask(), __all_sync(1, *p) + __any_sync(1, bias) + __uni_sync(1, *p));
      __syncwarp();
      __syncthreads();
      assert(tile[blockDim.y] < warpSize);
      printf("%d %f\n", dim3(blockIdx).y + gridDim.z, make_float2(v.x, fma(v.w, v.x, v.y)).y);
    })");
  request.header_mode = HeaderMode::minimal;
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(MinimalHeaders, AMissingNameGetsAHint) {
  Request request = ptx_request(storing("tex1D<int>(0, 0)"));
  request.header_mode = HeaderMode::minimal;
  EXPECT_TRUE(
      fails_with(ErrorKind::compile, "use the header mode 'sliced'", [&] { private_compiler().compile(request); }));
}

TEST(MinimalHeaders, WorkWithPlainNvrtc) {
  Request request = file_request("kernels/maximum.cu");
  const std::string stock = stock_code(request);
  request.options = {"-D__CUDA_RUNTIME_H__", "--pre-include=" + source_path("headers_minimal/intrinsics.h")};
  EXPECT_EQ(stock_code(request), stock);
}

}  // namespace
}  // namespace whittle::testing
