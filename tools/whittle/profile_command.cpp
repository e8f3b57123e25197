#include <algorithm>
#include <map>

#include "commands.hpp"
#include "json/result.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/compiler.hpp"

namespace whittle::cli {
namespace {

std::string phase_table(const Report& report) {
  std::vector<std::pair<std::string, double>> totals;
  for (const Phase& phase : report.phases) {
    const std::string name = phase.in_background ? phase.name + " (in the background)" : phase.name;
    auto total = std::ranges::find(totals, name, &std::pair<std::string, double>::first);
    if (total == totals.end()) total = totals.insert(totals.end(), {name, 0});
    total->second += phase.seconds;
  }
  totals.emplace_back("total", report.seconds);
  std::vector<std::vector<std::string>> rows{{"phase", "time", "share"}};
  for (const auto& [name, seconds] : totals)
    rows.push_back({name, milliseconds(seconds), fixed(100 * seconds / report.seconds, 0) + "%"});
  return table(rows);
}

std::string token_table(std::vector<FileTokens> files, size_t top) {
  std::ranges::sort(files, std::greater(), [](const FileTokens& file) { return std::pair(file.after, file.before); });
  FileTokens all{.file = "all files"};
  FileTokens rest{.file = concat(files.size() - std::min(top, files.size()), " more files")};
  for (size_t i = 0; i < files.size(); ++i) {
    all.before += files[i].before;
    all.after += files[i].after;
    rest.before += i < top ? 0 : files[i].before;
    rest.after += i < top ? 0 : files[i].after;
  }
  if (files.size() > top) {
    files.resize(top);
    files.push_back(rest);
  }
  files.push_back(all);
  std::vector<std::vector<std::string>> rows{{"file", "tokens", "kept"}};
  for (const FileTokens& file : files) rows.push_back({file.file, concat(file.before), concat(file.after)});
  return table(rows);
}

std::string kernel_table(const std::vector<KernelInfo>& kernels) {
  std::vector<std::vector<std::string>> rows{
      {"kernel", "registers", "shared bytes", "stack bytes", "spill stores", "spill loads"}};
  for (const KernelInfo& kernel : kernels) {
    if (const auto& r = kernel.resources) {
      rows.push_back({kernel.name, concat(r->registers), concat(r->shared_bytes), concat(r->stack_bytes),
                      concat(r->spill_store_bytes), concat(r->spill_load_bytes)});
    }
  }
  return rows.size() == 1 ? "" : "\n" + table(rows);
}

/// Writes Chrome's trace event format, which Perfetto opens.
Json to_trace(const Report& report) {
  Json events = Json::array();
  for (const Phase& phase : report.phases) {
    events.push_back({{"name", phase.name},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", phase.in_background ? 2 : 1},
                      {"ts", phase.start * 1e6},
                      {"dur", phase.seconds * 1e6}});
  }
  return {{"traceEvents", events}, {"displayTimeUnit", "ms"}};
}

Json to_profile(const Image& image) {
  Json profile = json::to_json(image);
  profile["phases"] = profile["tokens"] = Json::array();
  for (const Phase& phase : image.report().phases) {
    profile["phases"].push_back({{"name", phase.name},
                                 {"start", phase.start},
                                 {"seconds", phase.seconds},
                                 {"in_background", phase.in_background}});
  }
  for (const FileTokens& file : image.report().tokens) {
    profile["tokens"].push_back({{"file", file.file}, {"before", file.before}, {"after", file.after}});
  }
  return profile;
}

}  // namespace

int run(ProfileCommand command) {
  Request request = with_standard_input(std::move(command.request));
  require_other_file(request, command.trace);
  if (request.header_mode == HeaderMode::stock) request.options.emplace_back("--ptxas-options=-v");
  const Image image =
      Compiler({.cache = {.use_disk = !command.cold, .reuse_images = false}, .may_fork = true}).compile(request);
  const Report& report = image.report();
  if (!image.diagnostics().empty()) print_log(image.log());
  if (!command.trace.empty()) write_result(command.trace, to_text(to_trace(report)));
  if (command.json) {
    print_json(to_profile(image));
    return kDone;
  }
  print(concat(request.file, " for ", image.arch(), " with ", to_string(report.header_mode), " headers",
               report.reused_index ? ", from a stored index" : "", report.fallback_reason.empty() ? "" : ", since ",
               report.fallback_reason, "\n\n", phase_table(report),
               report.tokens.empty() ? "" : "\n" + token_table(report.tokens, command.top),
               kernel_table(image.kernels())));
  return kDone;
}

}  // namespace whittle::cli
