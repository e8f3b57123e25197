#include <CLI/CLI.hpp>
#include <algorithm>

#include "commands.hpp"
#include "whittle/exit_status.hpp"
#include "whittle/toolkit.hpp"

namespace whittle::clang_tool {
namespace {

void add_flags(CLI::App& app, FlagSources& flags, std::string& output) {
  app.add_option("-o,--output", output, "The header to write (default: standard output)");
  app.add_option("-p", flags.build_folder, "The folder of compile_commands.json (default: the nearest above the file)")
      ->type_name("DIR");
  app.add_option("--arch", flags.arch, "Target, such as sm_90 (default: that of the flags, the GPU's, or sm_75)");
  app.add_option("--nvrtc-option", flags.nvrtc_options, "An option for NVRTC, as in --nvrtc-option=--use_fast_math")
      ->allow_extra_args(false)
      ->type_name("OPTION");
}

int execute(const std::vector<std::string>& words) {
  TrimCommand trim;
  BindCommand bind;
  const auto separator = std::ranges::find(words, "--");
  if (separator != words.end()) trim.flags.after_dashes = bind.flags.after_dashes = {separator + 1, words.end()};

  CLI::App app("Whittle's ahead-of-time tool, on Clang. Compiler flags come after --, or from compile_commands.json.",
               "whittle-clang");
  app.set_version_flag("--version", "whittle-clang " + version());
  app.require_subcommand(1);
  CLI::App& trim_app = *app.add_subcommand("trim", "Make the smallest header that a family of kernels needs");
  trim_app.footer(
      "Examples:\n  whittle-clang trim sum.cu scan.cu --arch sm_90 -o family.h -- -Iinclude\n"
      "  whittle compile sum.cu --arch sm_90 --exact-header family.h");
  trim_app.add_option("files", trim.files, "CUDA sources that stock NVRTC accepts")->required();
  add_flags(trim_app, trim.flags, trim.output);
  trim_app.add_option("--kernel", trim.kernels, "An instantiation that the header must serve, such as 'scale<float>'")
      ->allow_extra_args(false)
      ->type_name("NAME");
  trim_app.add_option("--top", trim.top, "How many needless declarations to list")->capture_default_str();
  trim_app.add_option("--runs", trim.runs, "Time NVRTC this often with and without the header")
      ->check(CLI::NonNegativeNumber);
  trim_app.add_flag("--json", trim.json, "Print the report as one JSON object");

  CLI::App& bind_app = *app.add_subcommand("bind", "Make a C++ header with a file's device source and typed launchers");
  bind_app.footer(
      "Examples:\n  whittle-clang bind kernels.cu -o kernels.cu.hpp -- -Iinclude -DTILE=32\n"
      "  whittle-clang bind src/kernels.cu -p build --namespace gpu -o kernels.cu.hpp");
  bind_app.add_option("file", bind.file, "A CUDA source, with or without host code")->required();
  add_flags(bind_app, bind.flags, bind.output);
  bind_app.add_option("--namespace", bind.name_space, "For the launchers (default: the file's name)");
  bind_app.add_option("--depfile", bind.depfile, "Write what the header depends on, for Make or Ninja");
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(separator), words.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? cli::kDone : cli::kWrongUsage;
  }
  if (trim_app.parsed()) run(trim);
  if (bind_app.parsed()) run(bind);
  return cli::kDone;
}

}  // namespace
}  // namespace whittle::clang_tool

int main(int argc, char** argv) {
  return whittle::cli::report_failures("whittle-clang",
                                       [&] { return whittle::clang_tool::execute({argv + 1, argv + argc}); });
}
