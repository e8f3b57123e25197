#include "compiler/code_generator.hpp"

#include "support/text.hpp"

namespace whittle::compiler {
namespace {

/// Returns the number before `unit` in a line like "Used 10 registers, 4224 bytes smem".
int figure(std::string_view line, std::string_view unit) {
  const std::string_view head = before(line, unit);
  return head.size() == line.size() ? 0 : parse_number<int>(head.substr(head.rfind(' ') + 1)).value_or(0);
}

/// Fills `resources` from ptxas's report, and returns the log without that report.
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

NvrtcOutput generate_code(toolkit::Program program, const Measurements& measurements,
                          headers::CompileContext& context) {
  const toolkit::Nvrtc& nvrtc = context.nvrtc();
  if (measurements.resources) program.options.emplace_back("--ptxas-options=-v");
  std::optional<File> times;
  constexpr uint64_t kRoomForTimes = 4096;
  if (measurements.phase_times && nvrtc.release().is_at_least(12, 4) && files_may_grow_to(kRoomForTimes)) {
    times = File::anonymous();
    if (stamp_of(times->path())) program.options.push_back("--time=" + times->path());
  }
  const double start = context.timeline.now();
  NvrtcOutput generated{.output = nvrtc.compile(program), .resources = {}};
  add_phases(times ? times->read() : "", start, context.timeline.now(), context.timeline);
  std::string quiet_log = read_resources(generated.output.log, generated.resources);
  if (measurements.resources) generated.output.log = std::move(quiet_log);
  return generated;
}

}  // namespace whittle::compiler
