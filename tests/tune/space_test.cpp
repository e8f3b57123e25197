#include "tune/space.hpp"

#include "helpers.hpp"

namespace whittle::testing {
namespace {

TEST(TunerSpace, ListsWhatTheConstraintLetsThroughWithTheLastSweepFastest) {
  const tuner::Space space(
      {.space = {{"TILE", {8, 16}}, {"REAL", {"float", "double"}}},
       .constraint = [](const Variant& v) { return v["TILE"] == 8 || v.text("REAL") != "float"; }});
  ASSERT_EQ(space.size(), 3);
  EXPECT_EQ(space.at(1).label(), "TILE=8 REAL=double");
  EXPECT_EQ(space.at(2).label(), "TILE=16 REAL=double");
  EXPECT_TRUE(fails_with(ErrorKind::usage, "the space has TILE, REAL", [&] { space.at(0)["TILES"]; }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "'float', which is not an integer", [&] { space.at(0)["REAL"]; }));
}

TEST(TunerSpace, ASweepIsATemplateArgumentAMacroOrNeither) {
  const tuner::Space space({.space = {{"T", {"float"}}, {"TILE", {8}}, {"BLOCK", {32}, true}}});
  const Request request = space.request_for({.kernels = {"k<T, TILES, BLOCK>"}, .defines = {"X"}}, space.at(0));
  EXPECT_EQ(request.kernels, std::vector<std::string>{"k<float, TILES, BLOCK>"});
  EXPECT_EQ(request.defines, (std::vector<std::string>{"X", "TILE=8"}));
}

TEST(TunerSpace, RefusesOneThatIsEmptyMalformedOrHuge) {
  std::vector<Sweep> huge;
  for (char name = 'A'; name <= 'Z'; ++name) huge.push_back({{name}, {1, 2, 3, 4, 5, 6, 7, 8}});
  const std::vector<std::pair<TuneRequest, std::string>> cases{
      {{}, "the space is empty"},
      {{.space = {{"N"}}}, "N has no values"},
      {{.space = {{"N", {1}}}, .constraint = [](const Variant&) { return false; }}, "none of its 1 variants"},
      {{.space = {{"2N", {1}}}}, "cannot name a sweep"},
      {{.space = {{"N", {1, 1}}}}, "the value 1 twice"},
      {{.space = {{"N", {"010"}}}}, "as octal"},
      {{.space = {{"N", {"1\n2"}}}}, "one line"},
      {{.request = {.defines = {"N=2"}}, .space = {{"N", {1}}}}, "N is both swept and given otherwise"},
      {{.space = huge}, "at most 1000000"}};
  for (const auto& [request, message] : cases)
    EXPECT_TRUE(fails_with(ErrorKind::usage, message, [&given = request] { const tuner::Space space(given); }));
}

}  // namespace
}  // namespace whittle::testing
