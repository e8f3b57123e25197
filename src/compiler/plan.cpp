#include "compiler/plan.hpp"

#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compiler {
namespace {

std::vector<Attempt> attempts_in_nvrtcs_dialect(HeaderMode mode, bool is_strict) {
  if (mode != HeaderMode::sliced) return {{.header_mode = mode}};
  return {{.yields_to_host_code = !is_strict},
          {is_strict ? Condition::always : Condition::nvrtc_might_accept, Dialect::nvrtc, HeaderMode::stock}};
}

/// The stand-ins also serve what nvcc itself would reject, such as std::swap in device code.
void add_attempts_in_nvccs_dialect(std::vector<Attempt>& attempts, Caller caller) {
  for (const Dialect dialect : {Dialect::nvcc, Dialect::nvcc_with_stand_ins}) {
    // A server's client must not see the machine's headers.
    if (dialect == Dialect::nvcc && caller == Caller::untrusted) continue;
    attempts.push_back({.dialect = dialect, .seeks_stock_errors = false});
    // Only the compiler can say what is wrong with text that the slicer cannot split.
    attempts.push_back({Condition::slicer_gave_up, dialect, HeaderMode::stock});
  }
}

/// Finding byte-order marks means reading all of the user's headers, so it waits until every attempt has failed.
void repeat_without_byte_order_marks(std::vector<Attempt>& attempts) {
  const size_t count = attempts.size();
  for (size_t i = 0; i < count; ++i) {
    attempts.push_back(attempts[i]);
    attempts.back().needs_byte_order_marks = true;
    attempts[i].strips_byte_order_marks = false;
  }
}

}  // namespace

Plan make_plan(const Job& job) {
  const toolkit::Options& options = job.input.requested;
  Plan plan;
  HeaderMode mode = job.header_mode;
  if (mode == HeaderMode::minimal && !job.may_use_minimal_header) {
    mode = HeaderMode::sliced;
    plan.fallback_reason = "minimal headers need NVRTC 12.4 or later";
  }
  if (mode == HeaderMode::sliced && !options.uses_files.empty()) {
    mode = HeaderMode::stock;
    plan.fallback_reason = concat("the option ", options.uses_files, " is given");
  }
  if (mode == HeaderMode::sliced && options.has_tile_code) {
    mode = HeaderMode::stock;
    plan.fallback_reason = "the slicer does not read Tile code";
  }

  const bool is_strict = job.request.strict;
  if (job.caller == Caller::drop_in) {
    // If these attempts fail, the drop-in hands the program to NVRTC, whose errors are the ones to report.
    plan.attempts = attempts_in_nvrtcs_dialect(mode, is_strict);
    if (is_strict && mode == HeaderMode::sliced) plan.attempts[1].condition = Condition::log_may_differ;
    plan.attempts[0].needs_stock_log = true;
    if (!is_strict) add_attempts_in_nvccs_dialect(plan.attempts, job.caller);
    for (Attempt& attempt : plan.attempts) attempt.strips_byte_order_marks = false;
    plan.attempts[0].seeks_stock_errors = !is_strict;
    plan.describes_kernels = false;
    plan.keeps_ptx = true;
    return plan;
  }
  if (job.is_for_nvcc && mode != HeaderMode::sliced) {
    throw Error(ErrorKind::usage, concat("nvcc's dialect needs sliced headers",
                                         plan.fallback_reason.empty() ? "" : ", but ", plan.fallback_reason));
  }
  if (!job.is_for_nvcc) plan.attempts = attempts_in_nvrtcs_dialect(mode, is_strict);
  if (mode == HeaderMode::sliced) {
    // nvcc's dialect comes last, so that it cannot change the code of a source that stock NVRTC accepts.
    if (!is_strict) add_attempts_in_nvccs_dialect(plan.attempts, job.caller);
    repeat_without_byte_order_marks(plan.attempts);
  }
  // A cubin records ptxas's options, and whoever asks for stock headers is promised NVRTC's own cubin, byte for byte.
  const bool may_add_ptxas_option = job.header_mode != HeaderMode::stock && !options.verbose_ptxas;
  const bool runs_ptxas = !job.input.target.is_virtual && job.emit != Emit::ltoir;
  plan.measurements = {.resources = runs_ptxas && may_add_ptxas_option, .phase_times = options.uses_files.empty()};
  return plan;
}

}  // namespace whittle::compiler
