#include "helpers.hpp"
#include "whittle/bound_arguments.hpp"
#include "whittle/run_arguments.hpp"
#include "whittle/struct_argument.hpp"
#include "whittle/summary.hpp"

namespace whittle::testing {
namespace {

using cli::Array;
using cli::ElementType;

/// Gives the summary the array in parts of this many values.
std::string summarize(const Array& array, size_t part = 3) {
  cli::Summary summary(array.type, array.shape);
  for (size_t at = 0; at < array.bytes.size(); at += part * array.type.size)
    summary.add(std::string_view(array.bytes).substr(at, part * array.type.size));
  return summary.text();
}

std::string read(std::string_view text, const std::string& type, uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  const Parameter parameter{"x", type, type.ends_with('*') ? ParameterKind::pointer : ParameterKind::unknown,
                            type.ends_with('*') || type == "float2" ? 8U : 4U};
  const cli::HostArgument argument = cli::read_argument(text, parameter, random);
  Array array = argument.values;
  for (size_t i = 1; i < argument.repeats; ++i) array.bytes += argument.values.bytes;
  EXPECT_EQ(summarize(array), summarize(array, 1000));
  return summarize(array);
}

std::string npy(std::string_view header, std::string_view data) {
  return concat("\x93NUMPY\1", '\0', static_cast<char>(header.size()), '\0', header, data);
}

TEST(RunArguments, AreTypedFromTheSignature) {
  EXPECT_EQ(read("range:4:1:0.5", "const float*"), "f32[4] = 1 1.5 2 2.5");
  EXPECT_EQ(read("range:100", "unsigned char*"), "u8[100] = 0 1 2 3 ... 96 97 98 99  (min 0, max 99, sum 4950)");
  EXPECT_EQ(read("fill:1:0.1", "__half2*"), "f16[1x2] = 0.099975586 0.099975586");
  EXPECT_EQ(read("fill:1:-257", "__nv_bfloat16*"), "bf16[1] = -256");
  EXPECT_EQ(read("i64:fill:1:9007199254740993", "void*"), "i64[1] = 9007199254740993");
  EXPECT_EQ(read("1,2", "float2"), "f32[] = 1 2");
  EXPECT_EQ(read("random:4", "int*"), read("random:4", "int*"));
  EXPECT_NE(read("random:4", "int*"), read("random:4", "int*", 2));
  for (const auto& [text, type, message] : {std::tuple{"1.5", "int", "does not fit the type i32"},
                                            {"-1", "unsigned", "does not fit"},
                                            {"two", "int", "not a number"},
                                            {"range:300", "unsigned char*", "256 does not fit the type u8"},
                                            {"range:4:0:0.5", "int*", "0.5 does not fit"},
                                            {"7", "int*", "a pointer takes"},
                                            {"zeros:4", "void*", "type is not known"},
                                            {"zeros:1e12", "int*", "at most 4 GiB"},
                                            {"1,5", "float", "1 value(s)"}}) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, message, [t = text, p = type] { read(t, p); }));
  }
}

TEST(RunArguments, OnlyAPointerToConstIsAnInput) {
  for (const char* type : {"const float*", "float const* __restrict__", "float* const*"})
    EXPECT_TRUE(cli::points_to_const(type)) << type;
  for (const char* type : {"constraint_t*", "const float**", "float* const", "Box<const int*>*"})
    EXPECT_FALSE(cli::points_to_const(type)) << type;
}

constexpr const char* kTakesStruct = R"(#include <cuda_fp16.h>
struct Inner { short pair[2]; double wide; };
struct P { int n; float a; Inner inner; __half h; };
extern "C" __global__ void k(double* out, const P p) {
  const double all[] = {double(p.n), p.a, double(p.inner.pair[0]), double(p.inner.pair[1]), p.inner.wide, float(p.h)};
  for (int i = 0; i < 6; ++i) out[i] = all[i];
})";

TEST(RunArguments, AStructTakesOneFittingNumberForEachMember) {
  const Compiler compiler = private_compiler();
  const auto writer = [&](std::string_view text) {
    std::mt19937_64 random(1);
    const Parameter parameter{"p", "P", ParameterKind::aggregate, 32};
    return cli::compile_struct_writer(compiler, ptx_request(kTakesStruct), "k", 1,
                                      cli::read_argument(text, parameter, random).members);
  };
  EXPECT_TRUE(has_text(writer("4, 1.5,-1,0x10,-inf,2").code(), cli::kStructWriter));
  for (const char* text : {"4.5,1.5,1,2,3,4", "4,1.5,70000,2,3,4", "4,1.5", "4,1.5,1,2,3", "4,1.5,1,2,3,4,5"})
    EXPECT_TRUE(fails_with(ErrorKind::usage, "one number for each", [&] { writer(text); })) << text;
  EXPECT_TRUE(fails_with(ErrorKind::usage, "is not a number", [&] { writer("4,1.5,1,2,3,sizeof(P)"); }));
}

TEST(RunArguments, EveryHalfSurvivesTheRoundTrip) {
  for (const ElementType type :
       {ElementType{ElementType::Kind::floating_point, 2}, ElementType{ElementType::Kind::brain_float, 2}}) {
    for (unsigned bits = 0; bits < 0x10000; ++bits) {
      const std::string bytes{static_cast<char>(bits), static_cast<char>(bits >> 8U)};
      const long double value = type.decode(bytes);
      ASSERT_TRUE(std::isnan(value) || type.encode(value) == bytes) << bits;
    }
  }
}

TEST(Npy, ReadsEitherOrderAndRefusesDamage) {
  const std::string file =
      npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n", {"\0\1\0\4\0\2\0\5\0\3\0\6", 12});
  const Array array = cli::parse_npy(file, "a.npy");
  EXPECT_EQ(summarize(array), "i16[2x3] = 1 2 3 4 5 6");
  const std::string written = cli::to_npy(array);
  EXPECT_EQ((written.size() - array.bytes.size()) % 64, 0);
  EXPECT_EQ(cli::parse_npy(written, "").bytes, array.bytes);
  for (size_t size = 0; size < file.size(); ++size) {
    ASSERT_TRUE(fails_with(ErrorKind::usage, "'a.npy'", [&] { cli::parse_npy(file.substr(0, size), "a.npy"); }));
  }
  EXPECT_TRUE(fails_with(ErrorKind::usage, "not plain numbers",
                         [] { cli::parse_npy(npy("{'descr': '|O', 'shape': ()}", ""), ""); }));
}

TEST(Run, WithoutAGpuExitsThreeWithOneLine) {
  for (const std::vector<std::string>& command : {std::vector<std::string>{"run", "-e", ";"}, {"queue"}}) {
    const Finished run = whittle_cli(command, {"CUDA_VISIBLE_DEVICES="});
    EXPECT_EQ(run.status, 3);
    EXPECT_EQ(std::ranges::count(run.errors, '\n'), 1);
    EXPECT_TRUE(has_text(run.errors, "GPU"));
  }
}

TEST_F(Gpu, RunTakesStatementsAFileOrStandardInput) {
  EXPECT_EQ(whittle_cli({"run", "-e", R"(printf("%d\n", threadIdx.x + 7);)", "--block", "1"}).output, "7\n");
  const ScratchFolder folder;
  const std::string saxpy = source_path("kernels/saxpy.cu");
  const Finished first =
      whittle_cli({"run", saxpy, "-2", "range:4", "fill:4:1", "4", "--repeat", "3", "--save", "y=" + folder / "y.npy"});
  EXPECT_EQ(first.output, "y: f32[4] = 1 -1 -3 -5\n") << first.errors;
  EXPECT_TRUE(has_text(first.errors, "median of 3"));
  EXPECT_EQ(whittle_cli({"run", "-", "1", folder / "y.npy", folder / "y.npy", "4"}, {}, read_file(saxpy)).output,
            "y: f32[4] = 2 -2 -6 -10\n");
  const Finished wrong = whittle_cli({"run", saxpy, "1", "zeros:4", "zeros:4", "4.5"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_TRUE(has_text(wrong.errors, "saxpy(float a, const float* x, float* y, int n)"));
}

TEST_F(Gpu, RunGivesEachMemberOfAStructItsType) {
  const Finished run = whittle_cli({"run", "-", "zeros:6", "4,1.5,-1,2,1e100,0.25"}, {}, kTakesStruct);
  EXPECT_EQ(run.output, "out: f64[6] = 4 1.5 -1 2 1e+100 0.25\n") << run.errors;
}

TEST_F(Gpu, RunFillsALargeBufferAndReportsAWriteOutsideOne) {
  const std::string saxpy = source_path("kernels/saxpy.cu");
  EXPECT_EQ(whittle_cli({"run", saxpy, "2", "fill:2:1", "fill:3000001:1", "2"}).output,
            "y: f32[3000001] = 3 3 1 1 ... 1 1 1 1  (min 1, max 3, sum 3000005)\n");
  for (const auto& [statement, message] :
       {std::pair{"y[threadIdx.x] = x[threadIdx.x];", "y[8] was changed, and y has 8"}, {"y[-3] = 0;", "y[-3]"}}) {
    const std::string source = concat("__global__ void k(const int* x, int* y) { ", statement, " }");
    const Finished run = whittle_cli({"run", "-e", source, "--block", "1024", "zeros:8", "zeros:8"});
    EXPECT_EQ(run.status, 1);
    EXPECT_TRUE(has_text(run.errors, message));
  }
}

TEST_F(Gpu, RunReportsAFaultOrAnAssertWithItsCause) {
  const Finished fault = whittle_cli({"run", "-e", "*(volatile int*)16 = 1;"});
  EXPECT_EQ(fault.status, 1);
  EXPECT_TRUE(has_text(fault.errors, "illegal memory access"));
  EXPECT_TRUE(has_text(whittle_cli({"run", "-e", "\nassert(threadIdx.x < 31);"}).errors, "statements.cu:2"));
}

}  // namespace
}  // namespace whittle::testing
