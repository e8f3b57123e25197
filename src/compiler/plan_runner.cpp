#include "compiler/plan_runner.hpp"

#include <algorithm>

#include "compiler/attempt.hpp"
#include "compiler/hints.hpp"
#include "compiler/rejected_prelude.hpp"
#include "compiler/tile_output.hpp"
#include "headers/path_dependence.hpp"
#include "image/shared_state.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compiler {
namespace {

constexpr const char* kCompileCall = "nvrtcCompileProgram";

/// The job has not been fitted to NVRTC, which lacks its target.
struct UnknownTarget : std::exception {};

/// An attempt that has been made.
struct FinishedAttempt {
  Attempt attempt{};
  headers::TranslationUnit input{};
  AttemptResult result{};

  const toolkit::ProgramOutput& output() const { return result.generated.output; }
};

/// Holds what the conditions ask about the attempt that failed last.
struct LastFailure : AttemptFailure {
  Dialect dialect = Dialect::nvrtc;
};

bool is_due(const Attempt& attempt, const LastFailure& last, AttemptInputs& inputs) {
  if (attempt.header_mode == HeaderMode::stock && last.has_stock_errors) return false;
  if (attempt.condition == Condition::nvrtc_might_accept && last.stock_would_fail_too) return false;
  if (attempt.condition == Condition::slicer_gave_up && (!last.is_unsliceable || last.dialect != attempt.dialect))
    return false;
  if (attempt.condition == Condition::log_may_differ && !last.log_may_differ) return false;
  if (attempt.needs_byte_order_marks && !headers::has_byte_order_marks(inputs.user_headers())) return false;
  return attempt.dialect != Dialect::nvcc || inputs.host_compiler();
}

size_t count_errors(const FinishedAttempt& failed) {
  const std::vector<Diagnostic> diagnostics = parse_diagnostics(failed.output().log);
  return static_cast<size_t>(std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity));
}

/// Tells whether the later of two failures is the one to report. Where both of the main dialects have given a
/// compiler's verdict, the one with fewer errors is likely to be the source's.
bool is_more_telling(const FinishedAttempt& later, const FinishedAttempt& earlier) {
  if (later.attempt.needs_byte_order_marks != earlier.attempt.needs_byte_order_marks) return true;
  if (later.attempt.dialect == earlier.attempt.dialect) return true;
  if (earlier.attempt.dialect != Dialect::nvrtc) return false;
  return earlier.result.failure.stock_would_fail_too ||
         (count_errors(later) != 0 && count_errors(later) < count_errors(earlier));
}

/// No later attempt can mend a bad option or a broken toolkit, so these failures end the plan.
void throw_unless_source_is_at_fault(const toolkit::ProgramOutput& output, const toolkit::Nvrtc& nvrtc) {
  const bool is_bad_option = output.status == NVRTC_ERROR_INVALID_OPTION ||
                             output.log.starts_with("Command-line error") ||
                             contains(output.log, "ptxas fatal   : Unknown option");
  if (is_bad_option)
    throw Error(ErrorKind::usage, std::string(trim(before(output.log, "\n\n"))), kCompileCall, output.status);
  if (output.status == NVRTC_ERROR_COMPILATION || output.status == NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID) return;
  throw Error(ErrorKind::environment, concat(nvrtc.describe(output.status), ": ", trim(output.log)), kCompileCall,
              output.status);
}

/// Tells whether ptxas refused a kernel for using too much of a resource. Such a source is valid, and stock headers
/// use no less than a slice does, so another attempt would only repeat the whole compile.
bool exceeds_a_resource(const FinishedAttempt& failed) {
  const auto names_a_limit = [](std::string_view line) {
    return line.starts_with("ptxas error") && contains(line, " uses too much ");
  };
  return std::ranges::any_of(split(failed.output().log, '\n'), names_a_limit);
}

[[noreturn]] void throw_compile_error(const FinishedAttempt& last, const toolkit::Nvrtc& nvrtc) {
  throw_unless_source_is_at_fault(last.output(), nvrtc);
  const std::optional<slice::Unit>& unit = last.result.unit;
  std::string log = last.output().log;
  if (log.empty() && !last.result.failure.problem.empty())
    log = concat(last.input.name(), ": error: it cannot be sliced: ", last.result.failure.problem);
  const std::vector<DeclaredKernel> kernels = unit ? declared_kernels(*unit) : std::vector<DeclaredKernel>();
  throw CompileError(log, hints_for(log, last.input, last.attempt.header_mode, kernels), kCompileCall,
                     last.output().status);
}

/// Warns of a source whose only kernels are templates, of which nobody asked for an instantiation.
std::string template_warnings(const std::string& source_name, const slice::Unit& unit) {
  std::string warnings;
  for (const DeclaredKernel& kernel : declared_kernels(unit)) {
    const std::string line =
        concat(name_of(source_name), ": warning: no kernel was compiled: ", instantiation_hint(kernel.name), "\n");
    if (kernel.is_template && !contains(warnings, line)) warnings += line;
  }
  return warnings;
}

const std::string& code_in(const toolkit::ProgramOutput& output, Emit emit) {
  if (emit == Emit::cubin) return output.cubin;
  if (emit == Emit::tileir) return output.tile_ir;
  return emit == Emit::ptx ? output.ptx : output.ltoir;
}

detail::ImageData make_image(const Job& job, const Plan& plan, const FinishedAttempt& success) {
  const toolkit::ProgramOutput& output = success.output();
  const ChosenOutput chosen = choose_output(job, output);
  detail::ImageData image;
  image.code = code_in(output, chosen.emit);
  if (image.code.empty())
    throw Error(ErrorKind::usage, concat("with these options NVRTC makes no ", to_string(chosen.emit)));
  image.code_digest = digest_of(image.code);
  image.emit = chosen.emit;
  image.arch = job.input.target.name();
  image.log = output.log + chosen.warning;
  image.header_mode = success.attempt.header_mode;
  image.is_lenient = success.attempt.dialect != Dialect::nvrtc;
  const std::vector<std::string> expressions = job.input.name_expressions();
  for (size_t i = 0; i < expressions.size(); ++i) image.names.push_back({expressions[i], output.lowered_names[i]});
  if (plan.keeps_ptx && job.emit != Emit::ptx) image.ptx = output.ptx;
  if (!plan.describes_kernels) return image;

  const slice::Unit* const unit = success.result.unit ? &*success.result.unit : nullptr;
  image.kernels = list_kernels(job.input.kernels, success.result.generated, unit);
  // The kernels that were not asked for by name were read from the PTX, and Tile IR holds none of those.
  if (image.emit == Emit::tileir && job.input.kernels.empty()) image.kernels.clear();
  const bool is_from_ptx = image.emit == Emit::cubin || image.emit == Emit::ptx;
  if (!job.input.kernels.empty() && is_from_ptx) image.shared_state = image::find_shared_state(output.ptx, unit);
  const bool has_no_kernel = image.kernels.empty() && is_from_ptx;
  if (has_no_kernel && unit != nullptr) image.log += template_warnings(job.input.name(), *unit);
  return image;
}

Compiled finish(const Job& job, const Plan& plan, FinishedAttempt success, const std::string& earlier_problem) {
  AttemptResult& result = success.result;
  Compiled compiled{.image = make_image(job, plan, success),
                    .dependencies = std::move(result.dependencies),
                    .reused_index = result.reused_index,
                    .tokens = std::move(result.tokens),
                    .cache = result.cache,
                    .is_found_by_slice = result.cache != CacheOutcome::miss};
  std::string& reason = compiled.image.fallback_reason;
  const HeaderMode mode = success.attempt.header_mode;
  reason = mode == plan.attempts[0].header_mode ? plan.fallback_reason : earlier_problem;
  if (mode == HeaderMode::stock && !reason.empty())
    log_info(concat(job.input.name(), " needed stock headers: ", reason));
  if (compiled.dependencies && !compiled.dependencies->required_paths) {
    compiled.dependencies->required_paths =
        headers::required_paths(success.input, result.paths_in_code, compiled.image.log);
  }
  return compiled;
}

/// Returns the first attempt that succeeds, and in `last` how the one before it failed. Throws if none does.
FinishedAttempt run_plan(const Job& job, const Plan& plan, headers::CompileContext& context, LastFailure& last) {
  AttemptInputs inputs(job.input, context);
  std::optional<FinishedAttempt> reported;
  RejectedPrelude rejected(job.input, inputs, context.cache);
  const bool may_skip = plan.attempts[0].yields_to_host_code && job.caller != Caller::untrusted;
  const bool skips_nvrtc = may_skip && context.timeline.measure("index", [&] { return rejected.is_known(); });
  bool has_rejected_prelude = false;
  std::optional<dialect::TypoSearch> typo_search;
  for (const Attempt& attempt : plan.attempts) {
    if (skips_nvrtc && attempt.dialect == Dialect::nvrtc && !attempt.needs_byte_order_marks) continue;
    if (!is_due(attempt, last, inputs)) continue;
    FinishedAttempt tried{.attempt = attempt, .input = inputs.input_for(attempt)};
    const auto may_mend_typos = [&] { return !typo_search || typo_search->may_be_mended_in(tried.input); };
    if (attempt.dialect != Dialect::nvrtc && !context.timeline.measure("preprocess", may_mend_typos)) continue;
    tried.result = run_attempt(attempt, tried.input, plan.measurements, context);
    const bool is_sliced = attempt.header_mode == HeaderMode::sliced;
    // Stock headers are not parsed by Whittle, so the kernels' declarations come from the slice that failed.
    if (!is_sliced && reported && reported->attempt.dialect == attempt.dialect)
      tried.result.unit = std::move(reported->result.unit);
    if (has_rejected_prelude && attempt.dialect == Dialect::nvcc && is_sliced) rejected.remember();
    has_rejected_prelude = attempt.dialect == Dialect::nvrtc && tried.result.failure.header_is_at_fault;
    if (tried.result.succeeded()) return tried;
    if (!context.nvrtc().release().has_architecture(job.input.target.number)) throw UnknownTarget();
    if (!is_sliced) throw_unless_source_is_at_fault(tried.output(), context.nvrtc());
    if (exceeds_a_resource(tried)) throw_compile_error(tried, context.nvrtc());
    last = {tried.result.failure, attempt.dialect};
    if (tried.result.typos) typo_search.emplace(std::move(*tried.result.typos), context.installation);
    log_debug(concat("an attempt at ", job.input.name(), " failed: ", last.problem));
    if (!reported || is_more_telling(tried, *reported)) reported = std::move(tried);
  }
  throw_compile_error(std::move(reported).value_or(FinishedAttempt()), context.nvrtc());
}

Compiled compile_as_planned(const Job& job, headers::CompileContext& context) {
  const Plan plan = make_plan(job);
  LastFailure last;
  FinishedAttempt success = run_plan(job, plan, context, last);
  return finish(job, plan, std::move(success), last.problem);
}

}  // namespace

Compiled plan_and_compile(Job job, headers::CompileContext& context) {
  if (job.depends_on_release()) job.fit_to(context.nvrtc().release());
  try {
    return compile_as_planned(job, context);
  } catch (const UnknownTarget&) {
    job.fit_to(context.nvrtc().release());
    return compile_as_planned(job, context);
  }
}

headers::TranslationUnit input_as_compiled(const Job& job, headers::CompileContext& context) {
  LastFailure last;
  Attempt attempt = run_plan(job, make_plan(job), context, last).attempt;
  attempt.header_mode = HeaderMode::sliced;
  return AttemptInputs(job.input, context).input_for(attempt);
}

}  // namespace whittle::compiler
