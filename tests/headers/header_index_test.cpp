#include "headers/preprocessor.hpp"
#include "helpers.hpp"
#include "slice/symbols/splitter.hpp"

namespace whittle::testing {
namespace {

/// Each compile has a new Compiler, so an index can only come from the disk.
class HeaderIndex : public ::testing::Test {
 protected:
  /// The value that the kernel stores, then "index" or "cold".
  std::string run(const std::string& top, const std::string& expression, std::vector<std::string> defines = {}) {
    const Image image = Compiler({.cache = {.folder = folder_ / "cache"}})
                            .compile({.source = storing(expression, top),
                                      .file = folder_ / concat("k", ++runs_, ".cu"),
                                      .arch = "sm_90",
                                      .emit = Emit::ptx,
                                      .defines = std::move(defines)});
    EXPECT_EQ(image.report().header_mode, HeaderMode::sliced) << image.report().fallback_reason;
    return concat(before(after(after(image.code(), "mov."), ", "), ";"),
                  image.report().reused_index ? " index" : " cold");
  }
  void header(std::string_view text, std::string_view name = "h.h") { write_file(folder_ / name, text); }
  std::string path_of(std::string_view name) const { return folder_ / name; }

  static constexpr const char* kInclude = "#include \"h.h\"\n";

 private:
  ScratchFolder folder_;
  int runs_ = 0;
};

TEST_F(HeaderIndex, ServesAnotherKernelWithTheHeadersMacros) {
  header(
      "#define SUM(first, ...) add(first, ##__VA_ARGS__)\n#define TEXT(x) #x\n#define LENGTH(x) "
      "sizeof(TEXT(x))\n#define WORDS a  +b\n"
      "#define OLD 1\n#undef OLD\n#undef NULL\n#define NULL 9\n__device__ inline int add(int a, int b = 1) { return a "
      "+ b; }\n");
  EXPECT_EQ(run(kInclude, "SUM(1)"), "2 cold");
  EXPECT_EQ(run(concat("// A comment.\n\n", kInclude), "SUM(10, __LINE__)"), "15 index");
  EXPECT_EQ(run(concat(kInclude, "enum { OLD = 20 };"), "OLD + NULL + LENGTH(WORDS)"), "34 index");
}

TEST_F(HeaderIndex, FollowsAHeaderThatRedefinesAQualifier) {
  header("#undef __managed__\n#define __managed__ __LINE__\n#undef __host__\n#define __host__ sizeof(short)\n");
  EXPECT_EQ(run(kInclude, "__managed__"), "3 cold");
  EXPECT_EQ(run(concat(kInclude, "\n"), "__managed__"), "4 index");
  EXPECT_EQ(run(concat(kInclude, "// __managed__"), "__host__ + sizeof(\"__host__\")"), "11 index");
  EXPECT_THROW(run(concat(kInclude, "/* never closed"), "1"), CompileError);
}

TEST_F(HeaderIndex, IsAsExactAsAnyEntry) {
  header("enum { v = 1 };");
  EXPECT_EQ(run(kInclude, "v"), "1 cold");
  header("enum { v = 2 };");
  EXPECT_EQ(run(kInclude, "v"), "2 cold");
}

TEST_F(HeaderIndex, IsSharedByDefinesThatTheHeadersNeverMention) {
  header("#ifndef MODE\n#define MODE 0\n#endif\n#define ID(x) x\nenum { v = MODE }; // TILE\n");
  EXPECT_EQ(run(kInclude, "v + TILE", {"TILE=16"}), "16 cold");
  EXPECT_EQ(run(kInclude, "v + TILE", {"TILE=ID(32)"}), "32 index");
  EXPECT_EQ(run(concat("#define TILE 64\n", kInclude), "v + TILE"), "64 index");
  EXPECT_EQ(run(concat(kInclude, "enum { TILE = 8 };"), "v + TILE"), "8 index");
  EXPECT_EQ(run(kInclude, "v + TILE", {"TILE=16", "MODE=1"}), "17 cold");
  EXPECT_EQ(run(kInclude, "v + TILE", {"TILE=32", "MODE=1"}), "33 index");
  EXPECT_EQ(run(concat("#define MODE 2\n", kInclude), "v"), "2 cold");
  EXPECT_EQ(run(kInclude, "v", {"MODE=INNER", "INNER=3"}), "3 cold");
  EXPECT_EQ(run(kInclude, "v", {"MODE=INNER", "INNER=4"}), "4 cold");
}

TEST_F(HeaderIndex, KnowsWhatTheBuiltInHeaderMentions) {
  EXPECT_EQ(run("", "(assert(false), 5)", {"NDEBUG"}), "5 cold");
  EXPECT_TRUE(run("", "(assert(false), 5)").ends_with("cold"));
}

TEST_F(HeaderIndex, SeesNamesThatAreMadeByPasting) {
  header(
      "#define JOIN(a, b) a##b\n#define EXTRA_ONE 100\n#if JOIN(TI, LE) > 20\nenum { v = 2 };\n#else\nenum { v = 1 "
      "};\n#endif\n");
  EXPECT_EQ(run(kInclude, "v", {"TILE=16"}), "1 cold");
  EXPECT_EQ(run(kInclude, "v", {"TILE=32"}), "2 cold");
  EXPECT_EQ(run(kInclude, "v + JOIN(EXTRA_, ONE)", {"TILE=32"}), "102 index");
}

TEST_F(HeaderIndex, SeesNamesThatArePastedFromPredefinedMacros) {
  header("#define GLUE(a, b) a##b\n#define JOIN(a, b) GLUE(a, b)\nenum { v = JOIN(FOR_, __cplusplus) };\n");
  EXPECT_EQ(run(kInclude, "v", {"FOR_201703L=1"}), "1 cold");
  EXPECT_EQ(run(kInclude, "v", {"FOR_201703L=5"}), "5 cold");
}

TEST_F(HeaderIndex, SeesNamesThatTheSourcesOwnMacrosPaste) {
  header("#define GLUE(a, b) a##b\nenum { v = FIELD(pos, _SIZE) };\n");
  for (const std::string field : {"FIELD(a,b)=a##b", "FIELD=GLUE", "FIELD=GL##UE"}) {
    EXPECT_EQ(run(kInclude, "v", {field, "pos_SIZE=3"}), "3 cold") << field;
    EXPECT_EQ(run(kInclude, "v", {field, "pos_SIZE=4"}), "4 cold") << field;
  }
  header("#define HAS(name) HAS_##name\n#if CALL(HAS, FAST)\nenum { v = 1 };\n#else\nenum { v = 2 };\n#endif\n");
  EXPECT_EQ(run(concat("#define CALL(f, x) f(x)\n", kInclude), "v"), "2 cold");
  EXPECT_EQ(run(concat("#define CALL(f, x) f(x)\n#define HAS_FAST 1\n", kInclude), "v"), "1 cold");
}

TEST_F(HeaderIndex, StaysRightWithIncludesAfterAndInsideCode) {
  header("enum { v = base + 1 };");
  header("5, 6", "values.h");
  EXPECT_EQ(run(concat("enum { base = 1 };\n", kInclude), "v"), "2 cold");
  EXPECT_EQ(run(concat("enum { base = 2 };\n", kInclude), "v"), "3 cold");
  EXPECT_EQ(run(concat("namespace n { enum { base = 3 };\n", kInclude, "}"), "n::v"), "4 cold");
  EXPECT_EQ(run("__device__ int f() { return (\n#include \"values.h\"\n); }", "f()"), "6 cold");
  EXPECT_EQ(run("#line 70\n#if 0\n#include \"absent.h\"\n#endif", "__LINE__"), "73 cold");
}

TEST_F(HeaderIndex, IsNotUsedWhereTheKernelItselfProbesForFiles) {
  header("#define HAS(x) __has_include(x)\n");
  const std::string top = concat(kInclude, "#if HAS(\"late.h\")\nenum { v = 2 };\n#else\nenum { v = 1 };\n#endif");
  EXPECT_EQ(run(top, "v"), "1 cold");
  header("", "late.h");
  EXPECT_EQ(run(top, "v"), "2 cold");
}

TEST_F(HeaderIndex, TellsPreludesApartHoweverTheyAreSpelled) {
  header("enum { v = 1 };", "inc/a.h");
  header("enum { v = 2 };", "inc/b.h");
  EXPECT_EQ(run(concat("#include <", path_of("inc"), "//a.h>"), "v"), "1 cold");
  EXPECT_EQ(run(concat("#include <", path_of("inc"), "//b.h>"), "v"), "2 cold");
  header("#undef V\n#ifdef SEEN\n#define V 2\n#else\n#define SEEN\n#define V TILE\n#endif\n");
  EXPECT_EQ(run(concat("#define TILE 1\n", kInclude), "V"), "1 cold");
  EXPECT_EQ(run(concat("#define TILE 1\n", kInclude, "#inc\\\nlude \"h.h\""), "V"), "2 cold");
  EXPECT_EQ(run(concat("#define TI\\\nLE 4\n", kInclude), "V"), "4 cold");
  const std::string by_line =
      concat("#define L __LINE__\n#if L > 2\n#define TILE 5\n#else\n#define TILE 6\n#endif\n", kInclude);
  EXPECT_EQ(run(by_line, "V"), "6 cold");
  EXPECT_EQ(run("\n" + by_line, "V"), "5 cold");
}

TEST_F(HeaderIndex, FollowsAnIncludeThatIsNamedAfterItsLine) {
  header("enum { v = 4 };", "4.h");
  header("enum { v = 5 };", "5.h");
  const std::string top =
      "#define TEXT(x) #x\n#define NAME(x) TEXT(x.h)\n#define HEADER NAME(__LINE__)\n#include HEADER";
  EXPECT_EQ(run(top, "v"), "4 cold");
  EXPECT_EQ(run("\n" + top, "v"), "5 cold");
}

TEST(IndexOfHeaders, ThatNameTheSourceServesNoOtherSource) {
  for (const char* text : {"__BASE_FILE__", "JOIN(__BASE, _FILE__)", "EXPANDED_TEXT(__BASE_FILE__)",
                           "\n#line 1 __BASE_FILE__\n\"text\""}) {
    const Compiler compiler = private_compiler();
    for (const char* name : {"a.cu", "na\u00efve.cu", "a \"quoted\" one.cu", "the last.cu"}) {
      Request request = ptx_request(storing("sizeof(name)", "#include \"h.h\""));
      request.file = name;
      request.headers["h.h"] = concat("#define JOIN(a, b) a##b\n#define TEXT(x) #x\n#define EXPANDED_TEXT(x) TEXT(x)\n",
                                      "__device__ char name[] = ", text, ";\n");
      const Image image = compiler.compile(request);
      EXPECT_EQ(image.report().header_mode, HeaderMode::sliced);
      EXPECT_FALSE(image.report().reused_index) << text << " in " << name;
    }
  }
}

TEST(IndexOfHeaders, AndTheSlicesKeyGiveStockWarningsAfterAnEdit) {
  struct Sample {
    const char* header;
    const char* first;
    const char* second;
  };
  for (const Sample& edit : {Sample{"", "#line 9 \"generator.py\"\n#warning old", ""},
                             {"\n\n#define M 3", "#include \"h.h\"", "#include \"h.h\"\n#define M 4"},
                             {"", "#include \"h.h\"", "/* See src/*.cu. */\n#include \"h.h\""},
                             {"", "#include \"h.h\"", "#include \"h.h\" /* /* */"},
                             {"static __device__ int v;", "#include \"h.h\"", "static __device__ int v;"},
                             {"static __device__ int v;", "static __device__ int v;", "#include \"h.h\""}}) {
    const Compiler compiler = private_compiler();
    Request request = ptx_request(storing("1", edit.first));
    request.headers["h.h"] = concat(edit.header, "\n");
    compiler.compile(request);
    request.source = storing("1", edit.second);
    const std::string log = compiler.compile(request).log();
    request.header_mode = HeaderMode::stock;
    EXPECT_EQ(log, compiler.compile(request).log()) << edit.first << " to " << edit.second;
  }
}

TEST(IndexOfHeaders, IsNotSharedWhereNvrtcSeesOtherTokens) {
  struct OddTokens {
    const char* standard;
    const char* header;
    const char* expression;
    const char* define;
    const char* top = "";
  };
  for (const OddTokens& odd : {OddTokens{"c++11", "#define DROP(x)\nDROP(1'0') enum { v = TILE };", "v", "TILE=2"},
                               {"c++11", "#define DROP(x)\n#define MACRO TILE", "DROP(1'0') MACRO", "TILE=2"},
                               {"c++03", "#define R\nenum { v = sizeof(R\"(\" TILE \")\") };", "v", "TILE=\"long\""},
                               {"c++14", "enum { v = u8'a' };", "v", "u8=1+"},
                               {"c++17", "#ifdef TILE\nenum { v = 2 };\n#else\nenum { v = 1 };\n#endif", "v", "OTHER",
                                "#define TILE$X 3\n"}}) {
    const Compiler compiler = private_compiler();
    Request request = ptx_request(storing("1", "#include \"h.h\""));
    request.headers["h.h"] = concat(odd.header, "\n");
    request.options = {concat("-std=", odd.standard)};
    request.defines = {odd.define};
    compiler.compile(request);
    request.source = storing(odd.expression, concat(odd.top, "#include \"h.h\""));
    const Image image = compiler.compile(request);
    EXPECT_EQ(image.report().header_mode, HeaderMode::sliced) << odd.header;
    EXPECT_FALSE(image.report().reused_index) << odd.header;
  }
}

TEST_F(HeaderIndex, IsNotUsedWhereTheListOfMacrosWouldMislead) {
  header("_Pragma(\"once\")\n#define V 1\n");
  const std::string twice = concat(kInclude, "#undef V\n#define V 2\n", kInclude);
  EXPECT_EQ(run(twice, "V"), "2 cold");
  EXPECT_EQ(run(twice, "V + 1"), "3 cold");
  header("#define \\u03c0 5\n");
  EXPECT_EQ(run(kInclude, "1"), "1 cold");
  EXPECT_EQ(run(kInclude, "\\U000003c0"), "5 cold");
}

TEST_F(HeaderIndex, KeepsTheNameOfAVariadicParameter) {
  header("#define G(x__VA_ARGS__...) (x__VA_ARGS__)\n");
  EXPECT_EQ(run(kInclude, "G(1)"), "1 cold");
  EXPECT_EQ(run(kInclude, "G(2)"), "2 index");
}

TEST_F(HeaderIndex, OverCubIsSharedByATypicalSweep) {
  const std::string top = "#include <cub/block/block_reduce.cuh>\n";
  EXPECT_EQ(run(top, "TILE + UNROLL_BY", {"TILE=16", "UNROLL_BY=1"}), "17 cold");
  EXPECT_EQ(run(top, "TILE + UNROLL_BY", {"TILE=32", "UNROLL_BY=2"}), "34 index");
}

TEST(NameExpressions, OneThatEndsInABackslashFailsAsInNvrtc) {
  const Compiler compiler = private_compiler();
  Request request = ptx_request("template <class T> __global__ void k() {}");
  request.strict = true;
  for (const char* name : {"k<int>\\", "k<long> \\"}) {
    request.kernels = {name};
    EXPECT_TRUE(fails_with(ErrorKind::compile, "backslash", [&] { compiler.compile(request); })) << name;
  }
}

TEST(BuiltinHeader, IsSkippedExactlyFromItsGuardOn) {
  const toolkit::Nvrtc& nvrtc = toolkit::Nvrtc::load(toolkit::find_installation({}));
  const auto lines_of_pieces = [&nvrtc](std::vector<std::string> options) {
    std::set<uint32_t> lines;
    slice::Unit unit;
    const std::string text = headers::preprocess(nvrtc, {"\n", "k.cu", std::move(options)}).text;
    slice::add_pieces(unit, text, [&lines](const std::string& /*file*/, uint32_t line) {
      lines.insert(line);
      return slice::Origin::builtin;
    });
    return lines;
  };
  std::set<uint32_t> before_guard = lines_of_pieces({});
  before_guard.erase(before_guard.lower_bound(headers::first_skippable_line(nvrtc)), before_guard.end());
  EXPECT_FALSE(before_guard.empty());
  EXPECT_EQ(lines_of_pieces({std::string(headers::kSkipBuiltinHeader)}), before_guard);
}

}  // namespace
}  // namespace whittle::testing
