#include <algorithm>
#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "commands.hpp"
#include "example_kernels.hpp"
#include "support/samples.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/compiler.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

std::vector<Request> requests_for(const BenchCommand& command) {
  std::vector<Request> requests;
  const auto add = [&](std::string_view file, std::string_view source) {
    requests.push_back(command.request);
    requests.back().file = file;
    requests.back().source = source;
  };
  for (const std::string& file : command.files) add(file, read_source(file));
  if (command.files.empty()) {
    for (const auto& [file, source] : example_kernels()) add(file, source);
  }
  return requests;
}

BenchedFile prepare(const Request& request, const std::vector<std::string>& only) {
  // Reports a file that does not compile, and brings NVRTC and the headers into memory for everybody alike.
  Compiler({.cache = {.use_disk = false}}).compile(request);
  BenchedFile benched{request.file, series_for(request)};
  for (const std::string& name : only) {
    if (std::ranges::find(benched.series, name, &Series::name) != benched.series.end()) continue;
    throw Error(ErrorKind::usage, concat("--only has the unknown name '", name, "'; see whittle bench --help"));
  }
  std::erase_if(benched.series,
                [&only](const Series& s) { return !only.empty() && std::ranges::find(only, s.name) == only.end(); });
  return benched;
}

/// Takes one sample of everything before the next of anything, so that a busy moment hits all alike.
void measure(std::vector<BenchedFile>& files, int runs) {
  ProgressBar progress(files.size() * files[0].series.size() * static_cast<size_t>(runs));
  for (int run = 0; run < runs; ++run) {
    for (BenchedFile& file : files) {
      for (Series& series : file.series) {
        progress.begin_step(concat(series.name, " ", file.file));
        try {
          if (series.problem.empty()) series.seconds.push_back(series.sample());
        } catch (const Error& error) {
          series.problem = concat("fails: ", before(trim(error.what()), "\n"));
        }
      }
    }
  }
}

std::optional<double> speedup(const BenchedFile& file, const Series& series) {
  const Series* stock = file.find("stock", series.in_process);
  if (stock == nullptr) return std::nullopt;
  return median(stock->seconds) / median(series.seconds);
}

std::string to_table(const BenchedFile& file) {
  std::vector<std::vector<std::string>> rows{{file.file, "process", "median", "min", "max", "speed-up"}};
  for (const Series& series : file.series) {
    auto& row = rows.emplace_back(std::vector<std::string>{"  " + series.name, series.in_process ? "same" : "fresh"});
    if (!series.problem.empty()) {
      row.emplace_back("fails");
      continue;
    }
    for (const double share : {0.5, 0.0, 1.0}) row.push_back(milliseconds(quantile(series.seconds, share)));
    if (const auto ratio = speedup(file, series)) row.push_back(fixed(*ratio, *ratio < 100 ? 2 : 0) + "x");
  }
  return table(rows, 2) + "\n";
}

Json to_json(const BenchedFile& file) {
  Json results = Json::array();
  for (const Series& series : file.series) {
    Json& result = results.emplace_back(Json{{"name", series.name}, {"process", series.in_process ? "same" : "fresh"}});
    if (!series.problem.empty()) {
      result["problem"] = series.problem;
      continue;
    }
    result.update({{"median", median(series.seconds)},
                   {"min", quantile(series.seconds, 0)},
                   {"max", quantile(series.seconds, 1)},
                   {"seconds", series.seconds}});
    if (const auto ratio = speedup(file, series)) result["speedup"] = *ratio;
  }
  return {{"file", file.file}, {"results", results}};
}

}  // namespace

const Series* BenchedFile::find(std::string_view name, bool in_process) const {
  const auto found = std::ranges::find_if(
      series, [&](const Series& s) { return s.name == name && s.in_process == in_process && s.problem.empty(); });
  return found == series.end() ? nullptr : &*found;
}

int run(const BenchCommand& command) {
  std::vector<BenchedFile> files;
  for (const Request& request : requests_for(command)) {
    require_other_file({.file = request.file}, command.chart);
    files.push_back(prepare(request, command.only));
  }
  measure(files, command.runs);
  Json json{{"runs", command.runs}, {"files", Json::array()}};
  std::string text;
  for (const BenchedFile& file : files) {
    json["files"].push_back(to_json(file));
    text += to_table(file);
  }
  print(command.json ? to_text(json) : text);
  if (!command.chart.empty()) write_result(command.chart, draw_chart(files));
  return kDone;
}

}  // namespace whittle::cli
