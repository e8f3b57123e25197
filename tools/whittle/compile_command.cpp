#include <filesystem>

#include "commands.hpp"
#include "image_json.hpp"
#include "support/text.hpp"
#include "whittle/compiler.hpp"

namespace whittle::cli {
namespace {

Emit implied_emit(const CompileCommand& command) {
  if (command.output.ends_with(".ltoir") || contains(join(command.request.options, " "), "-dlto")) return Emit::ltoir;
  return command.output.ends_with(".ptx") || command.request.arch.starts_with("compute_") ? Emit::ptx : Emit::cubin;
}

std::string output_path(const CompileCommand& command, Emit emit) {
  if (!command.output.empty()) return command.output;
  if (emit == Emit::ptx && !command.json) return "-";
  return std::filesystem::path(command.request.file).filename().replace_extension(to_string(emit));
}

bool report_verification(const Verification& verification, Json& report) {
  report["verify"] = {{"headers", to_string(verification.header_mode)},
                      {"functions", verification.functions},
                      {"differences", verification.differences}};
  for (const std::string& difference : verification.differences) print_error(concat("whittle: ", difference, "\n"));
  if (verification.differences.empty()) {
    print_error(concat("whittle: ", verification.functions, " function(s) from ", to_string(verification.header_mode),
                       " headers equal stock NVRTC's\n"));
  }
  return verification.differences.empty();
}

int compile(const CompileCommand& command) {
  const Compiler compiler({.cache = {.use_disk = !command.no_cache}, .may_fork = true});
  const Image image = compiler.compile(command.request);
  print_log(image.log());
  Json report = to_json(image);
  const bool is_sound = !command.verify || report_verification(compiler.verify(command.request), report);
  if (is_sound) {
    const std::string output = output_path(command, image.emit());
    require_other_file(command.request, output);
    write_result(output, image.code());
    report["output"] = output;
  }
  if (command.json) print_json(report);
  return is_sound ? kDone : kSourceFailed;
}

}  // namespace

int run(CompileCommand command) {
  if (command.json && command.output == "-") throw Error(ErrorKind::usage, "--json and -o - both want standard output");
  if (!command.emit_is_given) command.request.emit = implied_emit(command);
  command.request = with_standard_input(std::move(command.request));
  try {
    return compile(command);
  } catch (const CompileError& error) {
    if (command.json) print_json(to_json(error));
    throw;
  }
}

}  // namespace whittle::cli
