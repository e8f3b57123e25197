#include <algorithm>
#include <filesystem>

#include "batch.hpp"
#include "cache/settings.hpp"
#include "commands.hpp"
#include "compiler/request_fields.hpp"
#include "json/result.hpp"
#include "support/file.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/compiler.hpp"

namespace whittle::cli {
namespace {

using json::to_json;

Emit implied_emit(const CompileCommand& command) {
  if (command.output.ends_with(".ltoir") || contains(join(command.request.options, " "), "-dlto")) return Emit::ltoir;
  if (command.output.ends_with(".tileir")) return Emit::tileir;
  return command.output.ends_with(".ptx") || command.request.arch.starts_with("compute_") ? Emit::ptx : Emit::cubin;
}

bool is_batch(const CompileCommand& command) { return command.files.size() > 1 || !command.sweeps.empty(); }

std::string output_path(const CompileCommand& command, const BatchItem& variant, Emit emit) {
  const std::string name = concat(variant.stem, ".", to_string(emit));
  if (is_batch(command)) return path_in(command.output, name);
  if (!command.output.empty()) return command.output;
  return emit == Emit::ptx && !command.json ? "-" : name;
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

/// Writes the image unless it fails verification. Returns the exit status.
int deliver(const CompileCommand& command, const Compiler& compiler, const BatchItem& variant, const Image& image,
            Json& report) {
  print_log(image.log());
  report.update(to_json(image));
  if (command.verify) {
    // A first compile preprocesses in another way than one over a header index, so the check must go the same way.
    const bool was_cold = image.report().cache == CacheOutcome::miss && !image.report().reused_index;
    const Compiler checker = was_cold ? Compiler({.cache = {.use_disk = false}}) : compiler;
    if (!report_verification(checker.verify(variant.request), report)) return kSourceFailed;
  }
  const std::string output = output_path(command, variant, image.emit());
  require_other_file(variant.request, output);
  write_result(output, image.code());
  report["output"] = output;
  return kDone;
}

int compile_one(const CompileCommand& command, const Compiler& compiler, const BatchItem& variant) {
  try {
    const Image image =
        command.workers.is_given() ? compiler.compile_async(variant.request).get() : compiler.compile(variant.request);
    Json report = Json::object();
    const int status = deliver(command, compiler, variant, image, report);
    if (command.json) print_json(report);
    return status;
  } catch (const Error& error) {
    const bool is_outcome = error.kind() == ErrorKind::compile || error.kind() == ErrorKind::aborted;
    if (command.json && is_outcome) print_json(to_json(Failure::from(std::current_exception())));
    throw;
  }
}

int compile_many(const CompileCommand& command, const Compiler& compiler, const std::vector<BatchItem>& variants) {
  const Stopwatch stopwatch;
  const std::string ending = std::filesystem::path(command.output).extension();
  const bool names_a_file = std::ranges::any_of(
      compiler::kEmitChoices, [&ending](Emit emit) { return ending == concat(".", to_string(emit)); });
  if (command.output == "-" || names_a_file)
    throw Error(ErrorKind::usage, "with several files or a sweep, -o names a folder");
  if (!command.output.empty()) std::filesystem::create_directories(command.output);
  std::vector<std::future<Image>> images;
  images.reserve(variants.size());
  for (const BatchItem& variant : variants) images.push_back(compiler.compile_async(variant.request));

  Json results = Json::array();
  int worst = kDone;
  size_t failed = 0;
  ProgressBar progress(variants.size());
  for (size_t i = 0; i < variants.size(); ++i) {
    progress.begin_step(variants[i].label);
    images[i].wait();
    ProgressBar::clear();
    Json& report = results.emplace_back(Json{{"file", variants[i].request.file}, {"sweep", variants[i].swept}});
    const int status = report_failures("whittle", [&] {
      try {
        return deliver(command, compiler, variants[i], images[i].get(), report);
      } catch (const std::exception&) {
        report.update(to_json(Failure::from(std::current_exception())));
        throw;
      }
    });
    if (status == kDone) continue;
    print_error(concat("whittle: failed: ", variants[i].label, "\n"));
    worst = std::max(worst, status);
    ++failed;
  }
  if (command.json) print_json({{"failed", failed}, {"seconds", stopwatch.seconds()}, {"results", results}});
  if (failed != 0) print_error(concat("whittle: ", failed, " of ", variants.size(), " failed\n"));
  return worst;
}

}  // namespace

WorkerOptions WorkerFlags::options() const {
  WorkerOptions options{.count = jobs};
  if (timeout > 0) options.deadline = as_milliseconds(timeout);
  if (!memory.empty()) options.memory_bytes = cache::parse_size(memory, "--max-memory");
  return options;
}

int run(CompileCommand command) {
  if (command.json && command.output == "-") throw Error(ErrorKind::usage, "--json and -o - both want standard output");
  if (!command.emit_is_given) command.request.emit = implied_emit(command);
  const std::vector<BatchItem> variants = expand_batch(command.request, command.files, command.sweeps);
  const Compiler compiler({.cache = {.use_disk = !command.no_cache, .shared = command.no_cache ? "none" : ""},
                           .may_fork = true,
                           .workers = command.workers.options(),
                           .server = command.server});
  return is_batch(command) ? compile_many(command, compiler, variants) : compile_one(command, compiler, variants[0]);
}

}  // namespace whittle::cli
