#include "whittle/batch.hpp"

#include <nlohmann/json.hpp>

#include "helpers.hpp"

namespace whittle::testing {
namespace {

std::string stems(const std::vector<std::string>& files, const std::vector<std::string>& sweeps) {
  std::string text;
  for (const cli::BatchItem& variant : cli::expand_batch({.defines = {"FIXED=1"}}, files, sweeps))
    text += variant.stem + " ";
  return text;
}

TEST(Batch, ASweepTakesEveryCombination) {
  EXPECT_EQ(stems({"d/k.cu"}, {"A=1, 2", "T=pair<int,int>,1<<4,../x"}),
            "k.A=1.T=pair_int_int_ k.A=1.T=1__4 k.A=1.T=.._x k.A=2.T=pair_int_int_ k.A=2.T=1__4 k.A=2.T=.._x ");
}

TEST(Batch, AWrongSweepIsRefusedBeforeAnyWork) {
  for (const char* sweep : {"A", "A=", "A=1,,2", "=1", "A B=1", "A=f(1"})
    EXPECT_TRUE(fails_with(ErrorKind::usage, "is no sweep", [&] { stems({"k.cu"}, {sweep}); })) << sweep;
  EXPECT_TRUE(fails_with(ErrorKind::usage, "both swept and given", [] { stems({"k.cu"}, {"FIXED=1,2"}); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "same output", [] { stems({"a/k.cu", "b/k.cu"}, {}); }));
  const std::string many = join(std::vector<int>(300, 1), ",");
  EXPECT_TRUE(fails_with(ErrorKind::usage, "at most 65536", [&] { stems({"k.cu"}, {"A=" + many, "B=" + many}); }));
}

TEST(Batch, EachVariantGetsItsOwnCodeAndAFailureStopsNoOther) {
  const ScratchFolder folder;
  const std::string a = write_file(folder / "a.cu", storing("1000 * X + Y", "static_assert(X + Y != 5, \"no\");"));
  const std::string b = write_file(folder / "b.cu", storing("2000 * X + Y"));
  const Finished done = whittle_cli(
      {"compile", a, b, "--sweep", "X=1,2", "--sweep=Y=2,3", "-j2", "--emit", "ptx", "-o", folder / "out", "--json"});
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(has_text(done.errors, "a.cu X=2 Y=3\n"));
  const auto report = nlohmann::json::parse(done.output);
  EXPECT_EQ(report["failed"], 1);
  EXPECT_EQ(report["results"][3]["kind"], "compile");
  EXPECT_EQ(report["results"][7]["site"], "worker");
  EXPECT_TRUE(has_text(read_file(folder / "out/a.X=1.Y=3.ptx"), ", 1003;"));
  EXPECT_TRUE(has_text(read_file(folder / "out/b.X=2.Y=3.ptx"), ", 4003;"));
  EXPECT_FALSE(stamp_of(folder / "out/a.X=2.Y=3.ptx"));
}

}  // namespace
}  // namespace whittle::testing
