#include <malloc.h>

#include <set>

#include "compiler/job.hpp"
#include "figures.hpp"
#include "headers/preprocessor.hpp"
#include "slice/emit/writer.hpp"
#include "slice/symbols/splitter.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/samples.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "whittle/example_kernels.hpp"
#include "whittle/terminal.hpp"

namespace whittle::benchmark {
namespace {

using cli::fixed;

/// Returns copies of the text with other names, so that the tables grow as they would for more libraries.
std::string renamed_copies(std::string_view text, int copies) {
  const slice::NameTable known;
  const std::set<std::string_view> directives{"line", "pragma", "_Pragma", "global", "device", "host"};
  const std::vector<slice::Lexeme> words = slice::lex(text);
  std::string result;
  for (int copy = 0; copy < copies; ++copy) {
    const char* copied = text.data();
    for (const slice::Lexeme& word : words) {
      if (!word.is_identifier() || known.find(word.text) != slice::kNoName || directives.contains(word.text)) continue;
      result += concat(std::string_view(copied, word.text.end()), copy);
      copied = word.text.end();
    }
    result += concat(std::string_view(copied, text.end()), "\n");
  }
  return result;
}

struct Cost {
  double seconds;
  double bytes;
};

Cost slice_once(std::string_view text) {
  const auto in_use = [] { return static_cast<double>(::mallinfo2().uordblks + ::mallinfo2().hblkhd); };
  const double before = in_use();
  const Stopwatch stopwatch;
  slice::Unit unit;
  double peak = 0;
  slice::add_pieces(unit, text, [&](const std::string& file, uint32_t line) {
    // The tokens take most of the memory, and they live only during the split.
    if (file == "block_sum.cu" && line > 1) peak = std::max(peak, in_use());
    return file == "block_sum.cu" ? slice::Origin::main : slice::Origin::toolkit;
  });
  slice::write_slice(unit, slice::reach(unit, {}, {.others = slice::BodyChoice::Others::guessed}));
  return {stopwatch.seconds(), std::max(peak, in_use()) - before};
}

}  // namespace

Figures measure_slicer() {
  const toolkit::Installation installation = toolkit::find_installation({});
  const std::string source(cli::example_kernels().at("block_sum.cu"));
  const compiler::Job job({.source = source, .file = "block_sum.cu", .arch = "sm_90"}, installation);
  const std::string text = headers::preprocess(toolkit::Nvrtc::load(installation), job.input.stock_program()).text;
  const std::string one = renamed_copies(text, 1);
  const std::string ten = renamed_copies(text, 10);
  std::vector<double> seconds;
  std::vector<double> growths;
  for (int round = 0; round < 7; ++round) {
    seconds.push_back(slice_once(one).seconds);
    growths.push_back(slice_once(ten).seconds / seconds.back());
  }
  const double time_growth = median(growths);
  const double memory = slice_once(one).bytes;
  const double memory_growth = slice_once(ten).bytes / memory;
  return {{"CUB's block reduction, preprocessed", fixed(static_cast<double>(one.size()) / 1e6, 1) + " MB"},
          {"time to split, reach and write", cli::milliseconds(median(seconds))},
          {"memory", fixed(memory / 1e6, 1) + " MB"},
          {"time at ten times the size", fixed(time_growth, 1) + "x", "12x", time_growth <= 12},
          {"memory at ten times the size", fixed(memory_growth, 1) + "x", "12x", memory_growth <= 12}};
}

}  // namespace whittle::benchmark
