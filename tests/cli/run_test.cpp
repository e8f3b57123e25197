#include "helpers.hpp"
#include "whittle/run_arguments.hpp"

namespace whittle::testing {
namespace {

using cli::Array;
using cli::ElementType;

std::string read(std::string_view text, const std::string& type, uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  const Parameter parameter{"x", type, type.ends_with('*') ? ParameterKind::pointer : ParameterKind::unknown,
                            type.ends_with('*') || type == "float2" ? 8U : 4U};
  return cli::summarize(cli::read_argument(text, parameter, random).values);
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
                                            {"7", "int*", "a pointer takes"},
                                            {"zeros:4", "void*", "type is not known"},
                                            {"zeros:1e12", "int*", "at most 4 GiB"},
                                            {"1,5", "float", "1 value(s)"}}) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, message, [t = text, p = type] { read(t, p); }));
  }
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
  EXPECT_EQ(cli::summarize(array), "i16[2x3] = 1 2 3 4 5 6");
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

TEST_F(Gpu, RunReportsAFaultOrAnAssertWithItsCause) {
  const Finished fault = whittle_cli({"run", "-e", "*(volatile int*)16 = 1;"});
  EXPECT_EQ(fault.status, 1);
  EXPECT_TRUE(has_text(fault.errors, "illegal memory access"));
  EXPECT_TRUE(has_text(whittle_cli({"run", "-e", "\nassert(threadIdx.x < 31);"}).errors, "statements.cu:2"));
}

}  // namespace
}  // namespace whittle::testing
