#include <future>

#include "processes.hpp"

namespace whittle::testing {
namespace {

constexpr const char* kTemplates = R"(#define WIDE double
typedef unsigned long long Count;
namespace ns { __device__ int table[4]; template <class T> __global__ void scale(T* data, T factor) { *data *= factor; } }
struct Pair { int a, b; };
extern "C" __global__ void plain(const float* __restrict__ in, Count n, Pair pair) { __shared__ volatile int s[10]; s[n] = pair.a; }
)";

TEST(Compiler, LowersNameExpressionsWithTheirMacros) {
  for (const HeaderMode mode : {HeaderMode::sliced, HeaderMode::minimal, HeaderMode::stock}) {
    const Image image = private_compiler().compile({.source = kTemplates,
                                                    .kernels = {"ns::scale<WIDE>", "ns::scale<double>"},
                                                    .names = {"&ns::table"},
                                                    .arch = "sm_90",
                                                    .header_mode = mode});
    EXPECT_EQ(image.report().header_mode, mode);
    EXPECT_EQ(image.symbol("ns::scale<WIDE>"), "_ZN2ns5scaleIdEEvPT_S1_");
    EXPECT_EQ(image.symbol("&ns::table"), "_ZN2ns5tableE");
    EXPECT_TRUE(image.code().starts_with("\177ELF"));
  }
}

TEST(Compiler, DescribesEachKernel) {
  const Image image = private_compiler().compile({.source = kTemplates, .arch = "sm_90"});
  ASSERT_EQ(image.kernels().size(), 1);
  std::string parameters;
  for (const Parameter& p : image.kernels()[0].parameters)
    parameters += concat(p.type, " ", p.name, " ", static_cast<int>(p.kind), " ", p.size, "; ");
  EXPECT_EQ(parameters, "const float* in 3 8; unsigned long long n 1 8; Pair pair 4 8; ");
  const KernelResources resources = image.kernels()[0].resources.value_or(KernelResources());
  EXPECT_GT(resources.registers, 0);
  EXPECT_EQ(resources.shared_bytes, 40);
  EXPECT_EQ(image.log(), "");
}

TEST(Compiler, ReportsPhasesAndTokens) {
  const Report report =
      private_compiler().compile({.file = source_path("tests/kernels/speed/bf16_silu.cu"), .arch = "sm_90"}).report();
  for (const char* name : {"cache", "load", "preprocess", "slice", "nvrtc"})
    EXPECT_NE(std::ranges::count(report.phases, name, &Phase::name), 0) << name;
  const auto fp8 =
      std::ranges::find_if(report.tokens, [](const FileTokens& file) { return file.file.ends_with("cuda_fp8.hpp"); });
  ASSERT_NE(fp8, report.tokens.end());
  EXPECT_GT(fp8->before, 1000);
  EXPECT_EQ(fp8->after, 0);
}

TEST(Compiler, TakesOptionsInEverySpelling) {
  const ScratchFolder folder;
  write_file(folder / "a b/h.h", "#define FROM_HEADER 100\n");
  write_file(folder / "a b/first.h", "#define FIRST 1000\n");
  Request request =
      ptx_request(storing("FIRST + FROM_HEADER + A + B + C", "#include <h.h>\n#ifdef GONE\n#error\n#endif"));
  request.arch.clear();
  request.defines = {"A", "GONE"};
  request.options = {"--include-path", folder / "a b", "-D B=20", "--define-macro=C=2",
                     "-UGONE",         "-include",     "first.h", "--gpu-architecture=compute_80"};
  const Image image = private_compiler().compile(request);
  EXPECT_TRUE(has_constant(image, 1123));
  EXPECT_EQ(image.arch(), "compute_80");
  EXPECT_EQ(image.report().header_mode, HeaderMode::sliced);
}

TEST(Compiler, OneServesManyThreads) {
  const Compiler compiler;
  std::vector<std::future<Image>> images;
  images.reserve(12);
  for (int i = 0; i < 12; ++i) {
    images.push_back(std::async(
        std::launch::async, [&compiler, i] { return compiler.compile(ptx_request(storing(concat(100 + i % 3)))); }));
  }
  int misses = 0;
  for (size_t i = 0; i < images.size(); ++i) {
    const Image image = images[i].get();
    EXPECT_TRUE(has_constant(image, 100 + static_cast<int>(i % 3)));
    misses += image.report().cache == CacheOutcome::miss ? 1 : 0;
  }
  EXPECT_EQ(misses, 3);
}

TEST(Compiler, WarningsAreStockNvrtcsWordForWord) {
  Request request = ptx_request("#include \"h.h\"\n#define T int\n__global__ void k() {\tT a; f(); T b; }\n");
  request.headers["h.h"] = "#warning mind\n__device__ inline void f() { int c; }\n";
  const Image sliced = private_compiler().compile(request);
  request.header_mode = HeaderMode::stock;
  EXPECT_EQ(sliced.log(), private_compiler().compile(request).log());
  EXPECT_EQ(sliced.diagnostics().size(), 4);
}

TEST(Compiler, AnErrorIsDataWithTheUsersPlace) {
  try {
    private_compiler().compile(
        {.source = "\n__global__ void k() { nowhere(); }\n", .file = "dir/my (1).cu", .arch = "sm_90"});
    FAIL();
  } catch (const CompileError& error) {
    const Diagnostic first = error.diagnostics().at(0);
    EXPECT_EQ(concat(first.file, ":", first.line, ":", first.column, " ", first.message),
              "dir/my (1).cu:2:23 identifier \"nowhere\" is undefined");
    EXPECT_EQ(error.call(), "nvrtcCompileProgram");
    EXPECT_EQ(error.status(), 6);
  }
}

TEST(Compiler, CommonErrorsGetAHint) {
  const auto hints = [](const std::string& source, std::vector<std::string> kernels, std::string_view text) {
    return fails_with(ErrorKind::compile, text, [&] {
      private_compiler().compile(
          {.source = source, .kernels = kernels, .arch = "sm_90", .include_dirs = {"/some/folder"}});
    });
  };
  EXPECT_TRUE(
      hints("#include <absent.h>\n", {}, "hint: 'absent.h' was sought in . (for \"...\" only), /some/folder, "));
  EXPECT_TRUE(hints(kTemplates, {"plane"}, "hint: no kernel is named 'plane'; did you mean 'plain'"));
  EXPECT_TRUE(hints(kTemplates, {"ns::scale"}, "as in --kernel 'ns::scale<float>'"));
  EXPECT_TRUE(
      hints("__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }", {}, "needs the target sm_90a"));
}

TEST(Compiler, FallsBackToStockHeadersAndSaysWhy) {
  const auto reason = [](const std::string& source) {
    const Image image = private_compiler().compile(ptx_request(source));
    EXPECT_EQ(image.report().header_mode, HeaderMode::stock);
    return image.report().fallback_reason;
  };
  EXPECT_TRUE(has_text(reason(storing(std::string(300, '(') + "1" + std::string(300, ')'))), "nest deeper than 256"));
  EXPECT_TRUE(has_text(
      reason("#define N 2\n__global__ void k(int* p) { _Pragma(\"unroll N\") for (int i = 0; i < *p; ++i) p[i] = i; }"),
      "the macro N"));
}

TEST(Linker, AnUndefinedFunctionIsNamed) {
  const Compiler compiler = private_compiler();
  const Image caller =
      compiler.compile({.source = "__device__ int absent(); __global__ void k(int* p) { *p = absent(); }",
                        .arch = "sm_90",
                        .options = {"-rdc=true"}});
  const Image callee =
      compiler.compile({.source = "__device__ int absent() { return 1; }", .arch = "sm_90", .emit = Emit::ltoir});
  try {
    EXPECT_EQ(compiler.link({.images = {caller, callee}}).symbol("k"), "_Z1kPi");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::environment) GTEST_SKIP() << error.what();
    throw;
  }
  EXPECT_TRUE(fails_with(ErrorKind::compile, "absent", [&] { compiler.link({.images = {caller}}); }));
}

TEST(Compiler, ParametersOfTemplateTypesKeepTheirNames) {
  const Image image = private_compiler().compile(ptx_request(R"(
    template <class T, int N> struct Box { T values[N]; using Type = T; };
    extern "C" __global__ void k(const Box<Box<int, 1>, 2>* __restrict__ boxes, Box<float, 1>::Type, Box<int, (2 > 1)> box, int n) {})"));
  std::vector<std::string> names;
  for (const Parameter& parameter : image.kernels().at(0).parameters) names.push_back(parameter.name);
  EXPECT_EQ(join(names, ","), "boxes,,box,n");
  EXPECT_EQ(image.kernels()[0].parameters[0].kind, ParameterKind::pointer);
}

TEST(Compiler, ATypedefIsResolvedRightlyOrNotAtAll) {
  const Image image = private_compiler().compile(ptx_request(R"(#include <cuda/std/complex>
    typedef float real;
    typedef float* Pointer;
    using T = int;
    struct C { using T = float; };
    namespace ns { using Index = short; }
    extern "C" __global__ void k(real, const Pointer, C::T, ns::Index) {})"));
  std::vector<std::string> types;
  for (const Parameter& parameter : image.kernels().at(0).parameters) types.push_back(parameter.type);
  EXPECT_EQ(join(types, ", "), "float, float* const, C::T, short");
}

TEST(Compiler, AnInterruptStopsTheCompileAndReachesTheCaller) {
  const Compiler compiler(
      {.cache = {.use_disk = false}, .check_interrupt = [] { throw std::domain_error("interrupted"); }});
  EXPECT_THROW(compiler.compile(endless_request()), std::domain_error);
}

}  // namespace
}  // namespace whittle::testing
