#include "slice/syntax/lexer.hpp"

#include <random>

#include "fuzz/exercise.hpp"
#include "helpers.hpp"
#include "slice/emit/alignment.hpp"
#include "slice/syntax/tokens.hpp"

namespace whittle::testing {
namespace {

std::string tokens_of(std::string_view text) {
  std::vector<std::string_view> texts;
  for (const slice::Lexeme& lexeme : slice::lex(text)) texts.push_back(lexeme.text);
  return join(texts, " ");
}

TEST(Lexer, KeepsLiteralsWhole) {
  EXPECT_EQ(tokens_of(R"(1'000+0x1p-3f-1e+5_km '}' u8"a\"{"s)"), R"(1'000 + 0x1p-3f - 1e+5_km '}' u8"a\"{"s)");
  EXPECT_EQ(tokens_of("R\"x()\" \n# }\n)x\";"), "R\"x()\" \n# }\n)x\" ;");
}

TEST(Lexer, SkipsCommentsAndSplices) { EXPECT_EQ(tokens_of("a /* ; */ b // c \\\r\n d\n e \\\n f"), "a b e f"); }

TEST(Lexer, SplitsAngleBracketsButNotOtherOperators) {
  EXPECT_EQ(tokens_of("A<::B<C>>->*x<=>y<<<1"), "A < :: B < C > > ->* x <=> y <<< 1");
}

TEST(Lexer, QuotingRoundTripsEveryByte) {
  std::string bytes;
  for (int byte = 1; byte < 256; ++byte) bytes += {static_cast<char>(byte), '7'};
  EXPECT_EQ(slice::unquote(slice::quote(bytes)), bytes);
}

TEST(Lexer, FindsLiteralSuffixes) {
  for (const auto& [literal, suffix] : {std::pair{"1.5e-3_km", "_km"},
                                        {"10ms", "ms"},
                                        {"0xFF_b", "_b"},
                                        {"1'0h", "h"},
                                        {"\"a\"_s", "_s"},
                                        {"2i", "i"}}) {
    EXPECT_EQ(slice::literal_operator_of(literal), concat("operator\"\"", suffix));
  }
  EXPECT_EQ(slice::literal_operator_of("0x1e5"), "");
}

TEST(Aligner, PutsAnExpansionWhereItsMacroStood) {
  slice::SourceAligner aligner([](const std::string& /*file*/) { return "\n  x = TWICE(a,\n b) + ONE;\n"; });
  std::string places;
  for (const auto& position : aligner.align("f", 2, slice::lex("x = (a + b) + 1;")))
    places += concat(position.line, ":", position.column, " ");
  EXPECT_EQ(places, "2:2 2:4 2:6 2:6 2:6 2:6 2:6 3:4 3:6 3:9 ");
}

TEST(Slicer, AnyMixOfTokensIsSlicedOrRefusedAndKeptWholeInTheMainFile) {
  const std::vector<std::string_view> words = split(
      "template < > ( ) { } [ ] ; , :: = * & struct enum using namespace typedef operator "
      "extern \"C\" requires a b T int 1 ~ -> ... : friend \n#line\t3\n _Pragma(\"x\") () {}",
      ' ');
  std::mt19937 random(1);
  int sliced = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string text;
    for (auto count = random() % 14; count > 0; --count) text += concat(words[random() % words.size()], " ");
    const fuzz::Outcome outcome = fuzz::exercise(text + ";");
    ASSERT_NE(outcome, fuzz::Outcome::lost_tokens) << text;
    sliced += outcome == fuzz::Outcome::sliced ? 1 : 0;
  }
  EXPECT_GT(sliced, 500);
}

TEST(Slicer, ScansADirectiveThatNamesNothing) { EXPECT_EQ(fuzz::exercise("#define!\n"), fuzz::Outcome::refused); }

TEST(Slicer, RefusesPastItsLimits) {
  std::string namespaces;
  for (size_t i = 0; i < slice::kMaxNamespaces; ++i) namespaces += concat("namespace n", i, " {}");
  EXPECT_EQ(fuzz::exercise(namespaces), fuzz::Outcome::refused);
  const auto nested = [](size_t depth) {
    return "int x = " + std::string(depth, '(') + "1" + std::string(depth, ')') + ";";
  };
  EXPECT_EQ(fuzz::exercise(nested(slice::kMaxNesting)), fuzz::Outcome::sliced);
  EXPECT_EQ(fuzz::exercise(nested(slice::kMaxNesting + 1)), fuzz::Outcome::refused);
}

TEST(Slicer, ComparisonsAreNotMistakenForTemplateArguments) {
  std::string text = "constexpr int a = 1; int f(int x) { int s = 0;";
  for (int i = 0; i < 30'000; ++i) text += "s += x < a;";
  text += "return s; } bool t[] = {";
  for (int i = 0; i < 30'000; ++i) text += "a<2,";
  EXPECT_EQ(fuzz::exercise(text + "};"), fuzz::Outcome::sliced);
}

TEST(Slicer, RefusesTextThatItWouldReadAgainAndAgain) {
  std::string unclosed = "void f() {";
  for (int i = 0; i < 30'000; ++i) unclosed += "template < (a) ";
  for (int i = 0; i < 30'000; ++i) unclosed += "x ";
  std::string unfinished;
  for (int i = 0; i < 30'000; ++i) unfinished += "extern int a = {} ";
  EXPECT_EQ(fuzz::exercise(unclosed + "}"), fuzz::Outcome::refused);
  EXPECT_EQ(fuzz::exercise("namespace n {" + unfinished + "}"), fuzz::Outcome::refused);
}

TEST(Slicer, ALongChainOfDefinesAffectsTheHeadersAsAWhole) {
  constexpr int kLength = 4000;
  std::vector<slice::PreludeItem> items;
  items.reserve(kLength);
  for (int i = 0; i < kLength; ++i)
    items.push_back({concat("#define M", i + 1, "_ M", i, "_"), concat("M", i + 1, "_")});
  const slice::Vocabulary vocabulary{.spelled = {slice::hash_of(items.back().macro)}, .pastable = {}, .defined = {}};
  EXPECT_EQ(vocabulary.affected_by(items), std::vector<bool>(kLength, true));
}

}  // namespace
}  // namespace whittle::testing
