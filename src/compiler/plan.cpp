#include "compiler/plan.hpp"

#include "support/text.hpp"

namespace whittle::compiler {
namespace {

std::vector<Attempt> attempts_for_sliced_mode(bool is_strict) {
  // Finding byte-order marks means reading all of the user's headers, so it waits until a compile has failed.
  std::vector<Attempt> attempts{
      {.condition = Condition::always, .header_mode = HeaderMode::sliced, .strips_byte_order_marks = false},
      {.condition = Condition::header_has_byte_order_mark, .header_mode = HeaderMode::sliced}};
  if (is_strict) {
    attempts.push_back({Condition::always, Dialect::nvrtc, HeaderMode::stock});
    return attempts;
  }
  // nvcc's dialect comes last, so that it cannot change the code of a source that stock NVRTC accepts.
  attempts.push_back({Condition::nvrtc_might_accept, Dialect::nvrtc, HeaderMode::stock});
  attempts.push_back({Condition::errors_suggest_nvcc, Dialect::nvcc, HeaderMode::sliced});
  return attempts;
}

}  // namespace

NvrtcFeatures NvrtcFeatures::of(const toolkit::Nvrtc& nvrtc) {
  return {.takes_minimal_header = nvrtc.is_at_least(12, 4), .times_phases = nvrtc.is_at_least(12, 4)};
}

Plan make_plan(const Job& job, const NvrtcFeatures& features) {
  const toolkit::Options& options = job.input.effective;
  Plan plan;
  HeaderMode mode = job.header_mode;
  if (mode == HeaderMode::minimal && !features.takes_minimal_header) {
    mode = HeaderMode::sliced;
    plan.fallback_reason = "minimal headers need NVRTC 12.4 or later";
  }
  if (mode == HeaderMode::sliced && !options.uses_files.empty()) {
    mode = HeaderMode::stock;
    plan.fallback_reason = concat("the option ", options.uses_files, " is given");
  }

  if (job.caller == Caller::drop_in) {
    // If this one attempt fails, the drop-in hands the program to NVRTC, whose errors are the ones to report.
    plan.attempts = {{.header_mode = mode, .strips_byte_order_marks = false}};
    plan.describes_kernels = false;
    plan.keeps_ptx = true;
    return plan;
  }
  plan.attempts = mode == HeaderMode::sliced ? attempts_for_sliced_mode(job.request.strict)
                                             : std::vector<Attempt>{{.header_mode = mode}};
  // A cubin records ptxas's options, and whoever asks for stock headers is promised NVRTC's own cubin, byte for byte.
  const bool may_add_ptxas_option = job.header_mode != HeaderMode::stock && !options.verbose_ptxas;
  const bool runs_ptxas = !job.input.target.is_virtual && job.emit != Emit::ltoir;
  plan.measurements = {.resources = runs_ptxas && may_add_ptxas_option,
                       .phase_times = features.times_phases && options.uses_files.empty()};
  return plan;
}

}  // namespace whittle::compiler
