// Times fresh processes after small edits. Stock NVRTC's time is that of loading it and compiling, without its process.

#include <filesystem>

#include "figures.hpp"
#include "support/helper_programs.hpp"
#include "support/process.hpp"
#include "support/samples.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "whittle/plain_compile.hpp"
#include "whittle/program.hpp"
#include "whittle/scratch_folder.hpp"
#include "whittle/terminal.hpp"

namespace whittle::benchmark {
namespace {

using Words = std::vector<std::string>;

struct EditCase {
  std::string what;
  std::string file;  ///< This is in tests/kernels.
  double target = 0;
  std::string before{};  ///< The edit replaces this text. If it is empty, the edit goes before the source.
  std::string after{};
  Words flags{};
  bool is_cold = false;
  bool fails = false;
  Words command{};  ///< If this is empty, `whittle compile` runs.
};

std::string own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

/// Returns how many times faster than stock NVRTC one edit is compiled, with a cache that has seen only the original.
double speedup_of(const EditCase& edit, const Words& options) {
  const cli::ScratchFolder scratch;
  const std::string file = scratch / name_of(edit.file);
  std::string source = read_source(path_in(WHITTLE_TEST_KERNELS, edit.file));
  Words command = edit.command;
  if (command.empty()) command = {find_helper_program("whittle"), "compile", "--arch=sm_90", "-o", scratch / "out"};
  for (const Words& more : {Words{file}, edit.flags, options.empty() ? Words() : Words{"--"}, options})
    command.insert(command.end(), more.begin(), more.end());
  const auto run = [&](const Words& words, bool fails) {
    const Finished finished = run_process(words, {"WHITTLE_CACHE_DIR=" + scratch / "cache"});
    if ((finished.status != 0) != fails) throw Error(ErrorKind::compile, concat(edit.what, ": ", finished.errors));
    return finished;
  };
  write_output(file, source);
  if (!edit.is_cold) run(command, false);
  write_output(file, source.replace(source.find(edit.before), edit.before.size(), edit.after));
  Words stock{own_path(), std::string(kTimeStock), file};
  stock.insert(stock.end(), options.begin(), options.end());
  const double stock_seconds = std::stod(run(stock, false).output);
  return stock_seconds / run(command, edit.fails).seconds;
}

Figure figure_of(const EditCase& edit, int runs, const Words& options = {}) {
  std::vector<double> speedups(static_cast<size_t>(runs));
  for (double& speedup : speedups) speedup = speedup_of(edit, options);
  const double typical = median(speedups);
  const auto as_text = [](double times) { return cli::fixed(times, times < 2 ? 2 : 1) + "x"; };
  return {edit.what, as_text(typical), as_text(edit.target), typical >= edit.target};
}

}  // namespace

int time_stock(const std::vector<std::string>& words) {
  const Stopwatch stopwatch;
  try {
    cli::compile_plainly({.source = read_source(words.at(0)),
                          .file = words[0],
                          .arch = "sm_90",
                          .options = {words.begin() + 1, words.end()}});
  } catch (const CompileError& error) {
    cli::print_error(error.log());  // The time until the error is what counts.
  }
  cli::print(cli::fixed(stopwatch.seconds(), 6));
  return 0;
}

int compile_as_program(const std::vector<std::string>& words) {
  Program({.file = words.at(0), .arch = "sm_90"}).images({words.begin() + 1, words.end()});
  return 0;
}

Figures measure_edits() {
  const std::string cub = "speed/cub_block_sum.cu";
  const std::string many = "speed/many_kernels.cu";
  const std::string comment = "// A comment.\n";
  const Image all = default_compiler().compile({.file = path_in(WHITTLE_TEST_KERNELS, many), .arch = "sm_90"});
  Words names;
  for (const KernelInfo& kernel : all.kernels()) names.push_back(kernel.name);
  const Words as_program{own_path(), std::string(kCompileAsProgram)};
  const Words with_pch{find_helper_program("whittle"), "exec", "--", own_path(), std::string(kCompileWithPch)};

  Figures figures{
      figure_of({"cub_block_sum, unchanged", cub, 400}, 7),
      figure_of({"cub_block_sum, a comment added", cub, 50, "", comment}, 7),
      figure_of({"cub_block_sum, a typo", cub, 8, "= sum;", "= summ;", {}, false, true}, 7),
      figure_of({"one of many_kernels, another edited", many, 30, "x * x", "x * x * x", {"--kernel=sine_float"}}, 15),
      figure_of({"many_kernels as a Program, one edited", many, 5, "BOTH(square, x * x)",
                 "UNARY(square, float, x * x * x) UNARY(square, double, x * x)", names, false, false, as_program},
                15),
      figure_of({"atomic_histogram with --pch, edited",
                 "speed/atomic_histogram.cu",
                 6,
                 "extern",
                 "__device__ int edit;\nextern",
                 {},
                 false,
                 false,
                 with_pch},
                7),
      figure_of({"saxpy, cold", "speed/saxpy.cu", 0.98, "", "", {}, true}, 31),
      figure_of({"wmma_tile, cold", "libraries/wmma_tile.cu", 0.98, "", "", {}, true}, 31)};
  if (const std::string_view cutlass = environment("CUTLASS_INCLUDE"); !cutlass.empty()) {
    figures.push_back(figure_of({"cute_transpose, a comment added", "cutlass/cute_transpose.cu", 50, "", comment}, 3,
                                {concat("-I", cutlass), "-default-device"}));
  }
  return figures;
}

}  // namespace whittle::benchmark
