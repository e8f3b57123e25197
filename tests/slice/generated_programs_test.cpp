#include "helpers.hpp"
#include "image/ptx_compare.hpp"
#include "slice/program_writer.hpp"
#include "slice/rule_case.hpp"

namespace whittle::testing {
namespace {

// WHITTLE_TEST_SEEDS=20000 makes a long run of it, and WHITTLE_TEST_FIRST_SEED shares one among processes.
TEST(Slicer, GeneratedProgramsCompileAsWithStockHeaders) {
  const unsigned seeds = parse_number<unsigned>(environment("WHITTLE_TEST_SEEDS")).value_or(60);
  const unsigned first = parse_number<unsigned>(environment("WHITTLE_TEST_FIRST_SEED")).value_or(1);
  // These are the only plain constants that the programs have.
  const auto is_constant = [](const image::PtxDefinition& absent) {
    return absent.kind == image::PtxDefinition::Kind::variable &&
           (is_builtin_constant(absent) || absent.symbol.ends_with("1vE") || contains(absent.symbol, "4rank"));
  };
  const auto fresh_compiler = [] { return Compiler({.cache = {.use_disk = false, .reuse_images = false}}); };
  unsigned valid = 0;
  for (unsigned seed = first; seed < first + seeds; ++seed) {
    const ProgramWriter program(seed);
    const std::string header = seed % 3 == 0 ? program.header() : as_library(program.header());
    Compiler compiler = fresh_compiler();
    const auto compile = [&](size_t probes, HeaderMode mode) {
      return compiler.compile({.source = program.source(probes),
                               .arch = "compute_90",
                               .emit = Emit::ptx,
                               .header_mode = mode,
                               .headers = {{"generated.h", header}},
                               .options = {"-w"},
                               .strict = true});
    };
    std::string stock;
    try {
      stock = compile(ProgramWriter::kProbes, HeaderMode::stock).code();
    } catch (const CompileError&) {
      continue;  // Two declarations collide outside a probe.
    }
    ++valid;
    const auto expect_stock_code = [&](std::string_view state) {
      const Image image = compile(ProgramWriter::kProbes, HeaderMode::sliced);
      const std::string differences = join(image::compare_ptx(stock, image.code(), is_constant).differences, "\n");
      EXPECT_EQ(image.report().fallback_reason + differences, "")
          << "seed " << seed << ", " << state << "\n"
          << program.header() << program.source(ProgramWriter::kProbes);
    };
    expect_stock_code("cold");
    expect_stock_code("with its own bodies learned");
    if (seed % 4 != 0) continue;
    // What a smaller kernel has taught is not enough, so wires trip.
    compiler = fresh_compiler();
    compile(1, HeaderMode::sliced);
    expect_stock_code("with another kernel's bodies learned");
  }
  EXPECT_GT(valid, seeds * 3 / 4);
  std::cout << valid << " of " << seeds << " programs were valid\n";
}

}  // namespace
}  // namespace whittle::testing
