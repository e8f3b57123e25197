#include "compile/code_generator.hpp"

#include "support/text.hpp"

namespace whittle::compile {
namespace {

/// The number before `unit` in a line like "Used 10 registers, 4224 bytes smem".
int figure(std::string_view line, std::string_view unit) {
  const std::string_view head = before(line, unit);
  return head.size() == line.size() ? 0 : parse_number<int>(head.substr(head.rfind(' ') + 1)).value_or(0);
}

/// Returns the log without ptxas's report.
std::string read_resources(std::string_view log, std::map<std::string, KernelResources>& resources) {
  std::vector<std::string_view> rest;
  std::string entry;
  std::string function;
  for (const std::string_view line : split(log, '\n')) {
    const bool is_frame = contains(line, " bytes stack frame, ");
    if (!line.starts_with("ptxas info") && !is_frame) {
      rest.push_back(line);
    } else if (contains(line, "Compiling entry function '")) {
      entry = before(after(line, "'"), "'");
    } else if (contains(line, "Function properties for ")) {
      function = after(line, "Function properties for ");
    } else if (is_frame) {
      resources[function].stack_bytes = figure(line, " bytes stack frame");
      resources[function].spill_store_bytes = figure(line, " bytes spill stores");
      resources[function].spill_load_bytes = figure(line, " bytes spill loads");
    } else if (contains(line, " registers")) {
      resources[entry].registers = figure(line, " registers");
      resources[entry].shared_bytes = figure(line, " bytes smem");
    }
  }
  return join(rest, "\n");
}

/// NVRTC gives whole milliseconds for each phase, in lines like "k.cu, NVVM Optimizer, 15, ms".
void add_phases(std::string_view table, double start, double end, Timeline& timeline) {
  for (const auto& [theirs, ours] :
       {std::pair{", CUDA C++ Frontend, ", "front end"}, std::pair{", NVVM Optimizer, ", "optimizer"},
        std::pair{", PTX Translation, ", "ptxas"}}) {
    const std::optional<int> milliseconds = parse_number<int>(before(after(table, theirs), ","));
    if (!milliseconds) continue;
    const double seconds = std::min(*milliseconds / 1e3, end - start);
    timeline.add(ours, start, seconds);
    start += seconds;
  }
  timeline.add("nvrtc", start, end - start);
}

}  // namespace

Generated generate_code(toolkit::Program program, const Job& job, Workshop& workshop) {
  // A cubin records ptxas's options, and one from stock headers or the drop-in is to be NVRTC's own, byte for byte.
  const bool asks_for_resources = !job.effective.verbose_ptxas && job.header_mode != HeaderMode::stock &&
                                  !job.mimics_nvrtc && !job.target.is_virtual && job.emit != Emit::ltoir;
  if (asks_for_resources) program.options.emplace_back("--ptxas-options=-v");
  std::optional<File> times;
  if (workshop.nvrtc.is_at_least(12, 4) && !job.mimics_nvrtc && job.effective.uses_files.empty()) {
    times = File::anonymous();
    if (stamp_of(times->path())) program.options.push_back("--time=" + times->path());
  }
  const double start = workshop.timeline.now();
  Generated generated{.output = workshop.nvrtc.compile(program), .resources = {}};
  add_phases(times ? times->read() : "", start, workshop.timeline.now(), workshop.timeline);
  std::string quiet_log = read_resources(generated.output.log, generated.resources);
  if (asks_for_resources) generated.output.log = std::move(quiet_log);
  return generated;
}

}  // namespace whittle::compile
