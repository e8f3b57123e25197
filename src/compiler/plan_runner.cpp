#include "compiler/plan_runner.hpp"

#include "compiler/attempt.hpp"
#include "compiler/hints.hpp"
#include "dialect/error_analysis.hpp"
#include "headers/path_dependence.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compiler {
namespace {

constexpr const char* kCompileCall = "nvrtcCompileProgram";

/// An attempt that has been made.
struct FinishedAttempt {
  Attempt attempt{};
  headers::TranslationUnit input{};
  AttemptResult result{};

  const toolkit::ProgramOutput& output() const { return result.generated.output; }
};

bool holds(Condition condition, const FinishedAttempt& failed, AttemptInputs& inputs) {
  switch (condition) {
    case Condition::always:
      return true;
    case Condition::header_has_byte_order_mark:
      return headers::has_byte_order_marks(inputs.user_headers());
    case Condition::nvrtc_might_accept:
      return !(failed.result.stock_would_fail_too && dialect::errors_suggest_nvcc(failed.output().log));
    case Condition::errors_suggest_nvcc:
      return dialect::errors_suggest_nvcc(failed.output().log);
  }
  return false;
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

[[noreturn]] void throw_compile_error(const FinishedAttempt& last, const toolkit::Nvrtc& nvrtc) {
  throw_unless_source_is_at_fault(last.output(), nvrtc);
  const std::optional<slice::Unit>& unit = last.result.unit;
  const bool is_for_nvcc = last.attempt.dialect == Dialect::nvcc;
  std::string log = last.output().log;
  if (is_for_nvcc && unit) log = dialect::blame_host_code(log, *unit, last.input.slicing_policy());
  if (log.empty() && !last.result.problem.empty()) {
    log =
        concat(last.input.name(), ": error: ", is_for_nvcc ? "its host code cannot be left out" : "it cannot be sliced",
               ": ", last.result.problem);
  }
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
  return emit == Emit::ptx ? output.ptx : output.ltoir;
}

detail::ImageData make_image(const Job& job, const Plan& plan, const FinishedAttempt& success) {
  const toolkit::ProgramOutput& output = success.output();
  detail::ImageData image;
  image.code = code_in(output, job.emit);
  if (image.code.empty())
    throw Error(ErrorKind::usage, concat("with these options NVRTC makes no ", to_string(job.emit)));
  image.code_digest = digest_of(image.code);
  image.emit = job.emit;
  image.arch = job.input.target.name();
  image.log = output.log;
  image.header_mode = success.attempt.header_mode;
  image.is_lenient = success.attempt.dialect == Dialect::nvcc;
  const std::vector<std::string> expressions = job.input.name_expressions();
  for (size_t i = 0; i < expressions.size(); ++i) image.names.push_back({expressions[i], output.lowered_names[i]});
  if (plan.keeps_ptx && job.emit != Emit::ptx) image.ptx = output.ptx;
  if (!plan.describes_kernels) return image;

  const slice::Unit* const unit = success.result.unit ? &*success.result.unit : nullptr;
  image.kernels = list_kernels(job.input.kernels, success.result.generated, unit);
  const bool has_no_kernel = image.kernels.empty() && job.emit != Emit::ltoir;  // LTO-IR does not show its kernels.
  if (has_no_kernel && unit != nullptr) image.log += template_warnings(job.input.name(), *unit);
  return image;
}

Compiled finish(const Job& job, const Plan& plan, FinishedAttempt success, const std::string& earlier_problem) {
  AttemptResult& result = success.result;
  Compiled compiled{.image = make_image(job, plan, success),
                    .dependencies = std::move(result.dependencies),
                    .reused_index = result.reused_index,
                    .tokens = std::move(result.tokens)};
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

}  // namespace

Compiled plan_and_compile(const Job& job, headers::CompileContext& context) {
  const Plan plan = make_plan(job, NvrtcFeatures::of(context.nvrtc));
  AttemptInputs inputs(job.input, context);
  FinishedAttempt failed;
  for (const Attempt& attempt : plan.attempts) {
    if (!holds(attempt.condition, failed, inputs)) continue;
    FinishedAttempt tried{.attempt = attempt, .input = inputs.input_for(attempt)};
    tried.result = run_attempt(attempt, tried.input, plan.measurements, context);
    const bool is_sliced = attempt.header_mode == HeaderMode::sliced;
    // Stock headers are not parsed by Whittle, so the kernels' declarations come from the slice that failed.
    if (!is_sliced) tried.result.unit = std::move(failed.result.unit);
    if (tried.result.succeeded()) return finish(job, plan, std::move(tried), failed.result.problem);
    if (!is_sliced) throw_unless_source_is_at_fault(tried.output(), context.nvrtc);
    failed = std::move(tried);
  }
  throw_compile_error(failed, context.nvrtc);
}

}  // namespace whittle::compiler
