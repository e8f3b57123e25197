#include "compiler/quick_errors.hpp"

#include <algorithm>

#include "headers/preprocessor.hpp"
#include "headers/sliced_program.hpp"
#include "image/diagnostics.hpp"
#include "slice/reach/small_headers.hpp"
#include "support/text.hpp"

namespace whittle::compiler {
namespace {

using headers::ParsedSource;
using headers::TranslationUnit;

std::vector<Diagnostic> errors_in(std::string_view log) {
  std::vector<Diagnostic> errors = parse_diagnostics(log);
  std::erase_if(errors, [](const Diagnostic& found) { return found.severity != Severity::error; });
  return errors;
}

bool are_all_in_own_text(std::string_view log, const slice::Unit& unit, const TranslationUnit& input) {
  // An error at the end of the source has no file.
  std::set<std::string_view> own_files{input.name(), headers::kNameMap, ""};
  const slice::Origin least = slice::least_origin_of_own_text(unit);
  for (const slice::Piece& piece : unit.pieces) {
    if (piece.origin >= least && piece.name_location.file < unit.files.size())
      own_files.insert(unit.files[piece.name_location.file]);
  }
  // Only the front end counts its errors. The optimiser and ptxas may miss what the slice has left out.
  const bool is_front_ends = contains(log, " detected in the compilation of ");
  return is_front_ends &&
         std::ranges::all_of(errors_in(log), [&](const Diagnostic& error) { return own_files.contains(error.file); });
}

bool has_all_own_text(const slice::Unit& unit, const slice::Slice& slice) {
  const slice::Origin least = slice::least_origin_of_own_text(unit);
  for (slice::PieceId id = 0; id < slice.size(); ++id) {
    if (unit.pieces[id].origin >= least && unit.pieces[id].is_declaration() && !slice[id].is_open) return false;
  }
  return true;
}

/// The slicer may misread text that has errors, and so leave out a name that the compiler then misses.
bool quotes_dropped_name(std::string_view log, const slice::Unit& unit, const slice::Slice& slice) {
  std::vector<bool> is_quoted(unit.names.size());
  for (const Diagnostic& error : errors_in(log)) {
    const std::vector<std::string_view> parts = split(error.message, '"');
    for (size_t i = 1; i < parts.size(); i += 2) {
      const std::string_view name = before(parts[i], "<");
      is_quoted[unit.names.find(name.substr(name.rfind(':') + 1))] = true;
    }
  }
  std::vector<bool> is_kept(unit.names.size());
  std::vector<slice::NameId> dropped;
  for (slice::PieceId id = 0; id < slice.size(); ++id) {
    const slice::Piece& piece = unit.pieces[id];
    if (piece.is_member() && !slice[piece.parent].is_open) continue;
    for (const slice::NameId name : unit.list(piece.declared)) {
      if (slice::is_identifier(name) && is_quoted[name] && !slice[id].is_kept()) dropped.push_back(name);
      if (slice[id].is_kept()) is_kept[name] = true;
    }
  }
  // Where some declarations of a name are kept, the slicer has seen its use, and has searched as the compiler does.
  return std::ranges::any_of(dropped, [&](slice::NameId name) { return !is_kept[name]; });
}

/// Code that the slice left out may have been the only user of a variable, or the first to instantiate a template. The
/// slice keeps the latter kind only if the user's headers are small.
bool may_come_from_dropped_code(std::string_view log, const slice::Unit& unit) {
  if (contains(log, "): error #")) return true;  // An option has made an error of a warning.
  const auto is_typo = [](const Diagnostic& error) {
    return error.message.starts_with("expected ") || error.message.ends_with("\" is undefined");
  };
  const bool has_headers = std::ranges::count(unit.pieces, slice::Origin::user, &slice::Piece::origin) != 0;
  return has_headers && !slice::has_small_headers(unit) && !std::ranges::all_of(errors_in(log), is_typo);
}

/// A slice is preprocessed again, and one of these names starts a directive if a macro has put it first on its line.
bool may_have_module_directive(const slice::Unit& unit, const TranslationUnit& input) {
  return input.requested.year_of_standard() >= 2020 &&
         (unit.names.find("module") != slice::kNoName || unit.names.find("import") != slice::kNoName);
}

std::optional<std::string> as_stock_log(const CompiledSlice& failed, const ParsedSource& parsed,
                                        const TranslationUnit& input) {
  const toolkit::ProgramOutput& output = failed.generated.output;
  // Stock NVRTC gives the preprocessor's warnings among the others, and quotes name expressions as they were given.
  if (output.status != NVRTC_ERROR_COMPILATION || !parsed.log().empty() ||
      may_come_from_dropped_code(output.log, parsed.unit()) || may_have_module_directive(parsed.unit(), input) ||
      (contains(output.log, headers::kNameMap) && parsed.name_expressions() != input.name_expressions()) ||
      !are_all_in_own_text(output.log, parsed.unit(), input) ||
      quotes_dropped_name(output.log, parsed.unit(), failed.slice()))
    return std::nullopt;
  slice::SourceAligner aligner = headers::aligner_for(input);
  const image::RestoredLog restored = image::restore_source_lines(output.log, aligner);
  return restored.is_exact ? std::optional(restored.text) : std::nullopt;
}

CompiledSlice compile_all_own_text(ParsedSource& parsed, const TranslationUnit& input,
                                   headers::CompileContext& context) {
  slice::Policy policy = input.slicing_policy();
  policy.only_named_kernels = false;
  policy.keeps_own_text = true;
  headers::LearnedBodies learned = headers::LearnedBodies::load(context.cache, parsed.index());
  return compile_slice(parsed, input, policy, learned, {}, context);
}

}  // namespace

std::optional<std::string> stock_errors_of(const CompiledSlice& failed, ParsedSource& parsed,
                                           const TranslationUnit& input, headers::CompileContext& context) {
  std::optional<std::string> log = as_stock_log(failed, parsed, input);
  if (!log || has_all_own_text(parsed.unit(), failed.slice())) return log;
  return as_stock_log(compile_all_own_text(parsed, input, context), parsed, input);
}

std::optional<std::string> stock_errors_of_unbalanced(const TranslationUnit& input, headers::CompileContext& context) {
  try {
    ParsedSource parsed(input, context, headers::Brackets::unbalanced);
    if (!parsed.what_preprocessing_lost().empty()) return std::nullopt;
    return as_stock_log(compile_all_own_text(parsed, input, context), parsed, input);
  } catch (const slice::Unsliceable&) {
    return std::nullopt;
  }
}

}  // namespace whittle::compiler
