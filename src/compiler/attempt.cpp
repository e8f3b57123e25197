#include "compiler/attempt.hpp"

#include <algorithm>

#include "compiler/slice_compiler.hpp"
#include "dialect/error_analysis.hpp"
#include "dialect/stand_ins.hpp"
#include "headers/dependency_finder.hpp"
#include "headers/minimal_header.hpp"
#include "headers/path_dependence.hpp"
#include "headers/sliced_program.hpp"
#include "image/diagnostics.hpp"
#include "support/text.hpp"

namespace whittle::compiler {
namespace {

using headers::CompileContext;
using headers::TranslationUnit;

std::string first_error(std::string_view log) {
  for (const Diagnostic& diagnostic : parse_diagnostics(log)) {
    if (diagnostic.severity == Severity::error)
      return concat(diagnostic.file, "(", diagnostic.line, "): ", diagnostic.message);
  }
  return std::string(before(log, "\n"));
}

AttemptResult slicing_failure(std::string problem, std::string log = {}, bool stock_would_fail_too = false) {
  AttemptResult result{.problem = std::move(problem), .stock_would_fail_too = stock_would_fail_too};
  result.generated.output.status = NVRTC_ERROR_COMPILATION;
  result.generated.output.log = std::move(log);
  return result;
}

/// Throws Unsliceable if the slicer meets something that it cannot handle.
AttemptResult slice_and_compile(headers::ParsedSource& parsed, Dialect dialect, const TranslationUnit& input,
                                const Measurements& measurements, CompileContext& context) {
  using headers::LearnedBodies;
  LearnedBodies learned = parsed.reused_index() ? LearnedBodies::load(context.cache, parsed.index()) : LearnedBodies();
  auto [slice, text, generated, has_learned] = compile_slice(parsed, input, learned, measurements, context);
  if (has_learned && parsed.dependencies()) learned.store(context.cache, parsed.index());
  // Stock headers can take over in NVRTC's dialect. In nvcc's they cannot, so there the slice stands.
  if (const std::string macro = parsed.macro_in_pragma(); !macro.empty() && dialect == Dialect::nvrtc)
    return slicing_failure(concat("a pragma uses the macro ", macro));

  std::string& log = generated.output.log;
  slice::SourceAligner aligner = headers::aligner_for(input);
  log = image::join_logs(parsed.log(), image::restore_source_lines(log, aligner));
  if (!generated.output.succeeded())
    return slicing_failure("the slice does not compile: " + first_error(log), log,
                           dialect::complains_of_host_code(log));

  AttemptResult result{.generated = std::move(generated),
                       .paths_in_code = headers::spelled_file_names(text, parsed.unit()),
                       .reused_index = parsed.reused_index(),
                       .tokens = headers::count_tokens(parsed.unit(), slice)};
  if (const auto dependencies = parsed.dependencies()) result.dependencies = *dependencies;
  return result;
}

AttemptResult compile_sliced(Dialect dialect, const TranslationUnit& input, const Measurements& measurements,
                             CompileContext& context) {
  std::optional<headers::ParsedSource> parsed;
  AttemptResult result;
  try {
    result = slice_and_compile(parsed.emplace(input, context), dialect, input, measurements, context);
  } catch (const headers::PreprocessorError& error) {
    result = slicing_failure(error.what(), error.log, true);
  } catch (const slice::Unsliceable& problem) {
    result = slicing_failure(problem.what());
  }
  if (parsed) result.unit = std::move(*parsed).take_unit();
  return result;
}

bool reads_no_file(const TranslationUnit& input) {
  slice::SourceScanner scanner;
  scanner.add(input.source, false);
  const auto is_whittles = [](const std::string& header) { return header.starts_with(headers::kOwnHeaderFolder); };
  return scanner.lookups()[0].empty() && input.effective.pre_includes.empty() &&
         std::ranges::all_of(input.options.pre_includes, is_whittles);
}

/// Returns the headers that NVRTC reads for the input, or nothing if they cannot be known.
std::optional<std::vector<std::string>> list_headers(const TranslationUnit& input, CompileContext& context) {
  if (!input.effective.uses_files.empty()) return std::nullopt;
  if (reads_no_file(input)) return std::vector<std::string>();
  try {
    return context.timeline.measure("cache", [&] {
      context.clock.let_earlier_writes_settle();
      return headers::list_files_and_macros(context.nvrtc, input.stock_program()).files;
    });
  } catch (const slice::Unsliceable&) {
    return std::nullopt;
  }
}

AttemptResult compile_whole(const TranslationUnit& input, const Measurements& measurements, CompileContext& context) {
  // The headers are listed before the compile and read after it, so that one which comes or goes meanwhile is noticed.
  const std::optional<std::vector<std::string>> files = list_headers(input, context);
  AttemptResult result{.generated = generate_code(input.stock_program(), measurements, context)};
  if (!result.succeeded()) result.problem = first_error(result.generated.output.log);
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

TranslationUnit AttemptInputs::input_for(const Attempt& attempt) {
  TranslationUnit input = original_;
  if (attempt.strips_byte_order_marks) headers::strip_byte_order_marks(input, user_headers());
  if (attempt.dialect == Dialect::nvcc) dialect::use_nvcc_dialect(input, user_headers());
  if (attempt.header_mode == HeaderMode::minimal) headers::use_minimal_header(input);
  return input;
}

AttemptResult run_attempt(const Attempt& attempt, const TranslationUnit& input, const Measurements& measurements,
                          CompileContext& context) {
  return attempt.header_mode == HeaderMode::sliced ? compile_sliced(attempt.dialect, input, measurements, context)
                                                   : compile_whole(input, measurements, context);
}

}  // namespace whittle::compiler
