// Holds Whittle's own expansion of macros against NVRTC's preprocessor.

#include "slice/directives/expander.hpp"

#include <random>

#include "headers/preprocessor.hpp"
#include "helpers.hpp"
#include "slice/syntax/lexer.hpp"

namespace whittle::testing {
namespace {

/// Gives each token with its line. A `>` that touches the next token is marked, since the compiler may join them.
std::string tokens_on_lines(std::string_view text) {
  std::string listed;
  slice::Lexer lexer(text);
  size_t line = 1;
  size_t counted_to = 0;
  for (slice::Lexeme token = lexer.next(); !token.at_end(); token = lexer.next()) {
    line += static_cast<size_t>(std::ranges::count(text.substr(counted_to, lexer.offset_of(token) - counted_to), '\n'));
    counted_to = lexer.offset_of(token);
    const std::string_view rest = text.substr(lexer.position());
    if (token.starts_directive() && rest.starts_with("line ")) {
      line = parse_number<size_t>(lexer.rest_of_line()[1].text).value_or(0) - 1;
      continue;
    }
    const bool is_joined = token.text == ">" && (rest.starts_with('>') || rest.starts_with('='));
    // Where an expansion ends, NVRTC prints no blank between a literal and a name, or between `.` and `*`.
    const size_t suffix = token.text == ".*" ? 1 : token.text.find_last_of("\"'") + 1;
    for (const std::string_view part : {token.text.substr(0, suffix), token.text.substr(suffix)}) {
      if (!part.empty()) listed += concat(line, ":", part, is_joined ? "~" : " ");
    }
  }
  return listed;
}

class Expander : public ::testing::Test {
 protected:
  std::optional<std::string> expand(const std::string& text, const std::vector<std::string>& options = {}) const {
    std::vector<std::string> texts;
    std::ranges::transform(options, std::back_inserter(texts), slice::as_definition);
    texts.push_back(text);
    const auto expanded = slice::expand_macros(texts, predefined_, of_headers_);
    return expanded ? std::optional(expanded->back()) : std::nullopt;
  }

  ::testing::AssertionResult expands_like_nvrtc(const std::string& text, std::vector<std::string> options = {}) const {
    const std::optional<std::string> ours = expand(text, options);
    if (!ours) return ::testing::AssertionFailure() << "it is left to NVRTC:\n" << text;
    options.emplace_back("-arch=sm_90");
    try {
      const headers::Preprocessed theirs = headers::preprocess(
          nvrtc_,
          {.source = concat("#pragma start\n#line 1\n", text, "\n#pragma end\n"), .name = "k.cu", .options = options});
      const std::string expected = tokens_on_lines(before(after(theirs.text, "#pragma start\n"), "#pragma end"));
      const std::string actual = tokens_on_lines(*ours);
      if (theirs.log.empty() && actual == expected) return ::testing::AssertionSuccess();
      const size_t equal = static_cast<size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
      const size_t from = equal - std::min<size_t>(equal, 40);
      return ::testing::AssertionFailure() << concat(text, "\n", theirs.log, "NVRTC:   ", expected.substr(from, 80),
                                                     "\nWhittle: ", actual.substr(from, 80));
    } catch (const headers::PreprocessorError& error) {
      return ::testing::AssertionFailure() << text << "\n" << error.log;
    }
  }

 private:
  const toolkit::Nvrtc& nvrtc_ = toolkit::Nvrtc::load(toolkit::find_installation({}));
  const std::string unskippable_ = headers::unskippable_macros(nvrtc_, {"-arch=sm_90"});
  const slice::MacroTable predefined_{"", unskippable_, {}};
  const slice::MacroTable of_headers_{
      unskippable_,
      headers::list_files_and_macros(nvrtc_, {.source = "\n", .name = "k.cu", .options = {"-arch=sm_90"}}).macros,
      {}};
};

TEST_F(Expander, HandlesWhatKernelsCommonlyUse) {
  for (const char* text : {
           "__global__ __launch_bounds__(256, 2) void k(int* p = NULL) { __shared__ __align__(16) int a; }",
           "__device__ __noinline__ int f() { return __CUDA_ARCH__; }  // It's a comment.\n/* So\nis this. */ int x;",
           "#ifndef TILE\n#define TILE 32\n#else\n#error no\n#endif\n#pragma unroll TILE\n  for (;;) a[TILE];",
           "#define K(n, t) \\\n  void n##_##t(t x) { \\\n  }\n#define BOTH(n) K(n, int) K(n, long)\nBOTH(f)",
           "#define EACH(f) f(1) f(2)\n#define TWICE(x) x + x\nEACH(TWICE) TWICE(TWICE(3))\n#undef TWICE\nTWICE(4)",
           "#define CALL(f, ...) f(__VA_ARGS__)\n#define NONE()\nCALL(g, (1, 2), 3) NONE() NONE;",
           "#define T A<int>\n#define E\nB<T> x = -E-1 >> 2;\n#pragma nv_diag_suppress 177",
           "#define TEXT(x) #x\n#define HERE __LINE__\nprintf(\"%d \\\"HERE\\\"\\n\", 'a', 1e-3f);",
       }) {
    EXPECT_TRUE(expands_like_nvrtc(text));
  }
  EXPECT_TRUE(expands_like_nvrtc("A B C F(2) S G(1, 2) Q", {"-DA", "-DB=", "-DC=a, b == c", "-DF(x)=(x + A)",
                                                            "-DS=\"a b\"", "-DG(x, y)=x y", "-DQ='c'"}));
}

TEST_F(Expander, LeavesTheRestToNvrtc) {
  for (const char* text : {"#if 1\n#endif",
                           "#ifdef A\n#elif 1\n#endif",
                           "#ifdef A",
                           "#endif",
                           "#ifdef A\n#endif A",
                           "#line 5",
                           "#error no",
                           "#pragma once",
                           "#define module int\nmodule a;",
                           "export import a;",
                           "#define A 1\n#define A 2",
                           "#define __CUDA_ARCH__ 1",
                           "#undef __cplusplus",
                           "#define and 1",
                           "#define A+",
                           "#define F(a, a) a",
                           "#define F(a) ## a",
                           "#define F(a) #b",
                           "#define A __VA_ARGS__",
                           "#define A A\nA",
                           "#define F(a) #a\nF(1)",
                           "#define F(a) a\nF(1, 2)",
                           "#define F(a) a\nF()",
                           "#define F(a) a\nF\n(1)",
                           "#define F(a) a\nF(1\n)",
                           "#define F(a) a\n#define G F\nG(1)",
                           "#define F(a) a##+\nF(+)",
                           "#define A 1\n#pragma nv_diag_suppress A",
                           "__LINE__",
                           "assert(1)",
                           "_Pragma(\"a\")",
                           "a\\\nb",
                           "// a \\\nb",
                           "/* /* */",
                           "/* a/*/",
                           "// \xff",
                           "#ifdef __is_identifier\n#endif",
                           "#ifdef __unlisted\n#endif",
                           "#undef __unlisted",
                           "__is_identifier(a)",
                           "/* a",
                           "'a",
                           "\"%\"PRIu64",
                           "R\"(a)\"",
                           "0x1e+N",
                           "1'000",
                           "a ?\?= b"}) {
    EXPECT_EQ(expand(text), std::nullopt) << text;
  }
  for (const char* option :
       {"-DA B", "-DA B=1", "-DA+1", "-DA/**/=1", "-DA (x)=x", "-DF(x)y", "-DF(x) (y)=1", "-DA=\\"})
    EXPECT_EQ(expand("A", {option}), std::nullopt) << option;
}

TEST_F(Expander, GivesUpOnTextThatExplodes) {
  std::string doubling;
  for (int i = 1; i <= 40; ++i) doubling += concat("#define A", i, " A", i - 1, " A", i - 1, "\n");
  EXPECT_EQ(expand(doubling + "A40"), std::nullopt);
  EXPECT_EQ(expand(concat(doubling, "#define A0 \"", std::string(1'000'000, 'x'), "\"\nA16")), std::nullopt);
  std::string nested = "#define F(x) x\n";
  for (int i = 0; i < 50'000; ++i) nested += "F(";
  EXPECT_EQ(expand(nested + "1" + std::string(50'000, ')')), std::nullopt);
}

/// Writes lines of directives and uses, of which many are odd or wrong.
class MacroWriter {
 public:
  explicit MacroWriter(unsigned seed) : random_(seed) {}

  std::string line() {
    switch (random_() % 10) {
      case 0:
      case 1:
        return concat("#define ", pick({"A", "B", "AB", "A1", "x"}), pick({" ", " ", "", " \\\n"}), words(2));
      case 2:
      case 3:
      case 4:
        return concat("#define ", pick({"F(x)", "G(x, y)", "H(x, ...)", "N()", "AF(y)", "V(...)"}), " ", words(2));
      case 5:
        return concat("#undef ", pick({"A", "B", "F", "G", "H", "__shared__"}));
      case 6:
        return random_() % 2 == 0 ? concat("#pragma unroll ", words(1))
                                  : concat(pick({"#ifdef ", "#ifndef "}), pick({"A", "F", "NULL", "__CUDACC__"}), "\n",
                                           line(), pick({"\n", "\n#else\n"}), line(), "\n#endif");
      default:
        return words(3);
    }
  }

 private:
  std::string_view pick(std::initializer_list<std::string_view> choices) {
    return std::data(choices)[random_() % choices.size()];
  }

  std::string words(int depth) {
    std::string text;
    for (auto count = 1 + random_() % 3; count != 0; --count) {
      const auto kind = random_() % 8;
      if (kind < 2 && depth > 0) {
        text += concat(pick({"F(", "V(", "AF (", "x(", "("}), words(depth - 1), ")");
      } else if (kind == 2 && depth > 0) {
        text += concat(pick({"G(", "H(", "V("}), words(depth - 1), ",", words(depth - 1), ")");
      } else if (kind < 6) {
        text += pick({"x", "x", "y", "A", "B", "F", "G", "1", "2e", "N()", "x##y", "A##x", "x ## 1", "y##F", "L",
                      "__VA_ARGS__", "__VA_ARGS__##x", "__shared__", "defined"});
      } else {
        text += pick({">", ">", "<", "-", "+", "=", ".", ",", ":", "/", "*", "(", ")", "%", "\"A\"", "#"});
      }
      text += pick({"", "", " ", " ", " ", "/* c */"});
    }
    return text;
  }

  std::mt19937 random_;
};

TEST_F(Expander, GeneratedMacrosExpandAsInNvrtc) {
  const unsigned seeds = parse_number<unsigned>(environment("WHITTLE_TEST_SEEDS")).value_or(40);
  for (unsigned seed = 0; seed < seeds; ++seed) {
    // A line stays only if Whittle takes it on, so each text is as odd as it can be and still be judged.
    MacroWriter writer(seed);
    std::string text;
    for (int tries = 0; tries < 150; ++tries) {
      if (std::string longer = concat(text, writer.line(), "\n"); expand(longer)) text = std::move(longer);
    }
    ASSERT_GT(std::ranges::count(text, '\n'), 10);
    ASSERT_TRUE(expands_like_nvrtc(text)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace whittle::testing
