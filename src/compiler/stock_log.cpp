#include "compiler/stock_log.hpp"

#include <algorithm>

#include "image/diagnostics.hpp"
#include "support/text.hpp"

namespace whittle::compiler {
namespace {

/// Returns what follows "diag_" in each pragma that has it, such as "suppress 177".
std::vector<std::string_view> diagnostic_pragmas(std::string_view text) {
  std::vector<std::string_view> pragmas;
  for (size_t at = text.find("diag_"); at != std::string_view::npos; at = text.find("diag_", at + 1)) {
    const size_t line = text.rfind('\n', at) + 1;
    if (contains(text.substr(line, at - line), "pragma")) pragmas.push_back(before(after(text.substr(at), "_"), "\n"));
  }
  return pragmas;
}

/// A pragma may also name a warning by a word, and Whittle has no table of those.
bool may_silence(std::string_view pragma, std::string_view log) {
  const std::string_view named = after(pragma, "suppress");
  const auto is_named = [named](std::string_view line) {
    const std::string_view number = before(after(line, "warning #"), "-D");
    return !number.empty() && (contains(named, number) || named.find_first_of("0123456789") == std::string_view::npos);
  };
  return !named.empty() && std::ranges::any_of(split(log, '\n'), is_named);
}

/// Tells whether the user's headers look up a name that the source declares, other than a kernel's.
bool headers_name_the_source(const slice::Unit& unit) {
  using slice::Mention;
  std::vector<uint32_t> uses(unit.names.size());
  for (const slice::Piece& piece : unit.pieces) {
    if (piece.origin != slice::Origin::main || piece.is_member() || piece.has(slice::trait::kKernel)) continue;
    const uint32_t as_member = piece.has(slice::trait::kQualified) ? Mention::kMember : 0;
    for (const slice::NameId name : unit.list(piece.declared))
      uses[name] |= Mention::kLookup | Mention::kByArguments | as_member;
  }
  const auto finds_it = [&uses](Mention mention) { return mention.has(uses[mention.name]); };
  return std::ranges::any_of(unit.pieces, [&](const slice::Piece& piece) {
    return piece.origin == slice::Origin::user && std::ranges::any_of(unit.mentions_of(piece), finds_it);
  });
}

}  // namespace

QuietHeaders::QuietHeaders(const headers::ParsedSource& parsed, cache::Cache& cache)
    : parsed_(parsed), cache_(cache), depend_on_source_(headers_name_the_source(parsed.unit())) {}

Digest QuietHeaders::key() const { return Hasher().add("quiet headers").add(parsed_.index().learning_key).finish(); }

bool QuietHeaders::are_known() const {
  const auto& pieces = parsed_.unit().pieces;
  if (std::ranges::find(pieces, slice::Origin::user, &slice::Piece::origin) == pieces.end()) return true;
  return !depend_on_source_ && parsed_.reused_index() && cache_.find_note(key());
}

bool QuietHeaders::learn_from(std::string_view log, const headers::TranslationUnit& input) {
  if (depend_on_source_) return false;
  // A diagnostic that names the source is in it, or in a template that it instantiated, so any slice gives it again.
  bool names_source = true;
  for (const std::string_view line : split(log, '\n')) {
    if (const std::optional<Diagnostic> heading = image::parse_heading(line); heading && !heading->file.empty()) {
      if (!names_source) return false;
      names_source = heading->file == input.name();
    }
    names_source |= line.ends_with(" of " + input.name());
  }
  if (names_source) cache_.insert_note(key(), "quiet");
  return names_source;
}

std::string why_log_may_differ(const headers::ParsedSource& parsed, std::string_view log_of_slice,
                               const headers::TranslationUnit& input) {
  // NVRTC heeds none of these pragmas while it only preprocesses.
  for (const std::string_view pragma : diagnostic_pragmas(parsed.unit().text)) {
    const bool raises = pragma.starts_with("error") || pragma.starts_with("warning") || pragma.starts_with("once");
    if (raises || may_silence(pragma, parsed.log())) return "a pragma may change the preprocessor's warnings";
  }
  if (parsed.log().empty()) return {};
  const auto is_in_header = [&input](const Diagnostic& found) {
    return !found.file.empty() && found.file != input.name();
  };
  const std::vector<Diagnostic> of_slice = parse_diagnostics(log_of_slice);
  const bool comes_later = of_slice.empty() || (std::ranges::none_of(of_slice, is_in_header) &&
                                                !slice::find_prelude(input.source).holds_code);
  return comes_later && !contains(parsed.log(), input.name()) ? "" : "the preprocessor's warnings stand among others";
}

}  // namespace whittle::compiler
