#include "compiler/attempt.hpp"

#include <algorithm>
#include <utility>

#include "compiler/quick_errors.hpp"
#include "compiler/slice_cache.hpp"
#include "compiler/stock_log.hpp"
#include "compiler/unused_warnings.hpp"
#include "dialect/nvcc_dialect.hpp"
#include "dialect/stand_ins.hpp"
#include "headers/dependency_finder.hpp"
#include "headers/index_builder.hpp"
#include "headers/minimal_header.hpp"
#include "headers/path_dependence.hpp"
#include "headers/sliced_program.hpp"
#include "image/diagnostics.hpp"
#include "slice/directives/gnu_syntax.hpp"
#include "slice/reach/host_code.hpp"
#include "slice/reach/small_headers.hpp"
#include "support/text.hpp"

namespace whittle::compiler {
namespace {

using headers::CompileContext;
using headers::TranslationUnit;
using image::first_error;

AttemptResult slicing_failure(std::string problem, std::string log = {}, bool stock_would_fail_too = false) {
  AttemptResult result{.failure = {.problem = std::move(problem), .stock_would_fail_too = stock_would_fail_too}};
  result.generated.output.status = NVRTC_ERROR_COMPILATION;
  result.generated.output.log = std::move(log);
  return result;
}

void take_stock_errors(std::optional<std::string> log, AttemptResult& result) {
  result.failure.has_stock_errors = log.has_value();
  if (log) result.generated.output.log = std::move(*log);
}

/// Like nvcc, this keeps the system's and the toolkit's headers quiet.
std::string as_nvcc_would_log(std::string_view log, const TranslationUnit& input, const CompileContext& context) {
  const slice::OriginOf origin_of = headers::origins_for(input, context.installation, 0);
  const auto is_quiet = [&](const Diagnostic& warning) {
    const std::string& file = warning.file;
    const auto holds_file = [&file](const std::string& folder) { return file.starts_with(folder + "/"); };
    return origin_of(file, 0) < slice::Origin::user || std::ranges::any_of(input.system_dirs, holds_file);
  };
  return log.empty() ? "" : slice::restore_renamed_functions(image::without_warnings(log, is_quiet));
}

const slice::Piece* find_rejected_host_code(const slice::Unit& unit, const TranslationUnit& input) {
  const bool may_be_accepted = slice::may_suppress_host_errors(join(input.requested.others, " "));
  return may_be_accepted ? nullptr : slice::find_rejected_host_code(unit, input.slicing_policy());
}

bool may_cache_slices(const TranslationUnit& input, const CompileContext& context) {
  // With line information, ptxas writes each file's size and time into the cubin.
  const bool stamps_files = (input.requested.line_info || input.requested.debug) && !input.target.is_virtual;
  return context.slices != nullptr && !stamps_files;
}

CompiledSlice find_or_compile_slice(headers::ParsedSource& parsed, const TranslationUnit& input,
                                    const slice::Policy& policy, const Measurements& measurements,
                                    CompileContext& context) {
  std::optional<SliceCache> slices;
  std::optional<CompiledSlice> found = context.timeline.measure("slice", [&] {
    return may_cache_slices(input, context)
               ? slices.emplace(parsed, input, policy, measurements, *context.slices).find()
               : std::nullopt;
  });
  if (found) {
    parsed.wait_for_index();
    return std::move(*found);
  }
  using headers::LearnedBodies;
  LearnedBodies learned = parsed.reused_index() ? LearnedBodies::load(context.cache, parsed.index()) : LearnedBodies();
  CompiledSlice compiled = compile_slice(parsed, input, policy, learned, measurements, context);
  // The bodies that a whole library uses would make every later slice several times larger.
  const bool is_typical = !policy.keeps_users_headers || slice::has_small_headers(parsed.unit());
  if (compiled.has_learned && is_typical && parsed.dependencies()) learned.store(context.cache, parsed.index());
  if (slices && compiled.generated.output.succeeded())
    context.timeline.measure("cache", [&] { slices->insert(compiled); });
  return compiled;
}

/// Keeps all of the user's headers, unless the usual slice is known to give the same diagnostics.
CompiledSlice compile_with_every_diagnostic(headers::ParsedSource& parsed, const TranslationUnit& input,
                                            const Measurements& measurements, CompileContext& context) {
  const slice::Policy usual = input.slicing_policy();
  QuietHeaders quiet(parsed, context.cache);
  if (quiet.are_known()) return find_or_compile_slice(parsed, input, usual, measurements, context);
  slice::Policy wide = usual;
  wide.keeps_users_headers = true;
  CompiledSlice compiled = find_or_compile_slice(parsed, input, wide, measurements, context);
  const toolkit::ProgramOutput& output = compiled.generated.output;
  // The next source over these headers gets the usual slice, and should find this code all the same.
  if (output.succeeded() && quiet.learn_from(output.log, input) && may_cache_slices(input, context))
    SliceCache(parsed, input, usual, measurements, *context.slices).insert_recipe(compiled);
  return compiled;
}

/// Throws Unsliceable if the slicer meets something that it cannot handle.
AttemptResult slice_and_compile(headers::ParsedSource& parsed, const Attempt& attempt, const TranslationUnit& input,
                                const Measurements& measurements, CompileContext& context) {
  if (const slice::Piece* host =
          attempt.yields_to_host_code ? find_rejected_host_code(parsed.unit(), input) : nullptr) {
    AttemptResult result = slicing_failure("it has host code", {}, true);
    result.failure.header_is_at_fault = host->origin != slice::Origin::main;
    return result;
  }
  CompiledSlice compiled = attempt.needs_stock_log
                               ? compile_with_every_diagnostic(parsed, input, measurements, context)
                               : find_or_compile_slice(parsed, input, input.slicing_policy(), measurements, context);
  NvrtcOutput& generated = compiled.generated;
  // Stock headers can take over in NVRTC's dialect. In nvcc's they cannot, so there the slice stands.
  if (std::string loss = input.is_for_nvcc() ? "" : parsed.what_preprocessing_lost(); !loss.empty())
    return slicing_failure(std::move(loss));

  slice::SourceAligner aligner = headers::aligner_for(input);
  const image::RestoredLog restored = image::restore_source_lines(generated.output.log, aligner);
  std::string log = image::join_logs(parsed.log(), restored.text);
  if (!input.kernels.empty()) log = without_false_unused_warnings(log, parsed.unit(), compiled.slice());
  if (input.is_for_nvcc()) log = as_nvcc_would_log(log, input, context);
  if (!generated.output.succeeded()) {
    AttemptResult result = slicing_failure("the slice does not compile: " + first_error(log), log);
    result.typos = dialect::find_typos(log, &parsed.unit());
    if (attempt.seeks_stock_errors) take_stock_errors(stock_errors_of(compiled, parsed, input, context), result);
    return result;
  }

  if (attempt.needs_stock_log) {
    AttemptResult result = slicing_failure(restored.is_exact ? why_log_may_differ(parsed, restored.text, input)
                                                             : "a warning points into a macro");
    result.failure.log_may_differ = !result.failure.problem.empty();
    if (result.failure.log_may_differ) return result;
  }

  generated.output.log = std::move(log);
  AttemptResult result{.generated = std::move(generated),
                       .paths_in_code = headers::spelled_file_names(compiled.text, parsed.unit()),
                       .reused_index = parsed.reused_index(),
                       .cache = compiled.cache,
                       .tokens = headers::count_tokens(parsed.unit(), compiled.slice())};
  if (const auto dependencies = parsed.dependencies()) result.dependencies = *dependencies;
  return result;
}

AttemptResult compile_sliced(const Attempt& attempt, const TranslationUnit& input, const Measurements& measurements,
                             CompileContext& context) {
  std::optional<headers::ParsedSource> parsed;
  AttemptResult result;
  try {
    result = slice_and_compile(parsed.emplace(input, context), attempt, input, measurements, context);
  } catch (const headers::PreprocessorError& error) {
    result = slicing_failure(error.what(), error.log, true);
    const auto is_in_prelude = [&input, lines = slice::find_prelude(input.source).lines](const Diagnostic& found) {
      return found.severity == Severity::error &&
             (found.file != input.name() || std::cmp_less_equal(found.line, lines));
    };
    result.failure.header_is_at_fault = std::ranges::any_of(parse_diagnostics(error.log), is_in_prelude);
  } catch (const slice::Unsliceable& problem) {
    result = slicing_failure(problem.what());
    result.failure.is_unsliceable = true;
    if (!parsed && attempt.seeks_stock_errors) take_stock_errors(stock_errors_of_unbalanced(input, context), result);
    result.typos = dialect::find_typos(result.generated.output.log, nullptr);
  }
  if (parsed) result.unit = std::move(*parsed).take_unit();
  return result;
}

bool reads_no_file(const TranslationUnit& input) {
  slice::SourceScanner scanner;
  scanner.add(input.source, false);
  const auto is_whittles = [](const std::string& header) { return header.starts_with(headers::kOwnHeaderFolder); };
  return std::ranges::all_of(scanner.lookups(), &std::vector<slice::HeaderLookup>::empty) &&
         !scanner.hazards().has_trigraph && input.requested.pre_includes.empty() &&
         std::ranges::all_of(input.options.pre_includes, is_whittles);
}

/// Returns the headers that NVRTC reads for the input, or nothing if they cannot be known.
std::optional<std::vector<std::string>> list_headers(const TranslationUnit& input, CompileContext& context) {
  if (!input.requested.uses_files.empty()) return std::nullopt;
  if (reads_no_file(input)) return std::vector<std::string>();
  const toolkit::Nvrtc& nvrtc = context.nvrtc();
  try {
    return context.timeline.measure("cache", [&] {
      context.clock.let_earlier_writes_settle();
      return headers::list_files_and_macros(nvrtc, input.stock_program()).files;
    });
  } catch (const slice::Unsliceable&) {
    return std::nullopt;
  }
}

/// In nvcc's dialect the text must be preprocessed first, so that GCC's syntax can be taken out of it.
toolkit::Program whole_program(const TranslationUnit& input, CompileContext& context) {
  toolkit::Program program = input.stock_program();
  if (!input.is_for_nvcc()) return program;
  try {
    const std::string text = slice::lower_gnu_syntax(headers::preprocess(context.nvrtc(), program).text);
    toolkit::Program lowered{.source = text, .name = input.name(), .options = input.code_options()};
    lowered.options.emplace_back(headers::kSkipBuiltinHeader);
    for (const std::string& expression : input.name_expressions())
      lowered.name_expressions.push_back(slice::lower_gnu_syntax(expression));
    return lowered;
  } catch (const slice::Unsliceable&) {
    return program;  // The compile will give the preprocessor's error.
  }
}

AttemptResult compile_whole(const TranslationUnit& input, const Measurements& measurements, CompileContext& context) {
  // The headers are listed before the compile and read after it, so that one which comes or goes meanwhile is noticed.
  const std::optional<std::vector<std::string>> files = list_headers(input, context);
  AttemptResult result{.generated = generate_code(whole_program(input, context), measurements, context)};
  std::string& log = result.generated.output.log;
  if (input.is_for_nvcc()) log = as_nvcc_would_log(log, input, context);
  if (!result.succeeded()) result.failure.problem = first_error(result.generated.output.log);
  if (!result.succeeded() || !files) return result;

  slice::SourceScanner scanner = headers::scanner_for(input);
  result.dependencies = context.timeline.measure(
      "cache", [&] { return headers::find_dependencies(input, *files, context.clock, scanner); });
  if (headers::may_spell_paths(scanner)) result.paths_in_code = {input.name()};
  return result;
}

}  // namespace

const headers::UserHeaders& AttemptInputs::user_headers() {
  if (user_headers_) return *user_headers_;
  if (original_.may_include_files()) context_.clock.let_earlier_writes_settle();
  return user_headers_.emplace(headers::find_user_headers(original_, context_.installation));
}

const std::optional<dialect::HostCompiler>& AttemptInputs::host_compiler() {
  if (!host_compiler_) {
    host_compiler_ = context_.timeline.measure(
        "index", [&] { return dialect::find_host_compiler(original_.requested.standard, context_.cache); });
  }
  return *host_compiler_;
}

TranslationUnit AttemptInputs::input_for(const Attempt& attempt) {
  TranslationUnit input = original_;
  if (attempt.strips_byte_order_marks) headers::strip_byte_order_marks(input, user_headers());
  if (attempt.dialect != Dialect::nvrtc) dialect::use_nvcc_dialect(input, context_.installation);
  if (attempt.dialect == Dialect::nvcc) {
    if (const std::optional<dialect::HostCompiler>& host = host_compiler()) dialect::use_host_headers(input, *host);
  }
  if (attempt.dialect == Dialect::nvcc_with_stand_ins) dialect::use_stand_ins(input, user_headers());
  if (attempt.header_mode == HeaderMode::minimal) headers::use_minimal_header(input);
  return input;
}

AttemptResult run_attempt(const Attempt& attempt, const TranslationUnit& input, const Measurements& measurements,
                          CompileContext& context) {
  return attempt.header_mode == HeaderMode::sliced ? compile_sliced(attempt, input, measurements, context)
                                                   : compile_whole(input, measurements, context);
}

}  // namespace whittle::compiler
