#include "dialect/host_code_errors.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "image/diagnostics.hpp"
#include "image/ptx.hpp"
#include "slice/reach/host_code.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

namespace whittle::dialect {
namespace {

using slice::Piece;
using slice::PieceId;
namespace trait = slice::trait;

constexpr std::string_view kIsHostCode = " in device code: it is host code, as it has no __device__";

bool is_device_code(const Piece& piece) { return piece.has(trait::kDevice | trait::kKernel); }

/// Returns the name that an error says is unknown, or empty text for any other error.
std::string_view unknown_name(std::string_view message) {
  if (contains(message, "\" has no member \"")) return before(after(message, "no member \""), "\"");
  return message.ends_with("\" is undefined") ? before(after(message, "\""), "\"") : "";
}

bool is_declared_by_host_code(std::string_view name, const slice::Unit& unit, const slice::Policy& policy) {
  const slice::NameId id = unit.names.find(name);
  return id != slice::kNoName && std::ranges::any_of(unit.pieces, [&](const Piece& piece) {
           return std::ranges::count(unit.list(piece.declared), id) != 0 && is_host_code(piece, policy);
         });
}

/// Returns `f` for `void n::f<int>(int)`.
std::string_view unqualified_name(std::string_view demangled) {
  if (const size_t at = demangled.rfind("operator"); at != std::string_view::npos)
    return demangled.substr(at, demangled.find_first_of("( ", at + sizeof "operator") - at);
  std::string_view name;
  int depth = 0;
  for (const slice::Lexeme& word : slice::lex(demangled)) {
    if (word.text == "(" && depth == 0 && !name.empty()) break;
    depth += static_cast<int>(word.text == "<" || word.text == "[" || word.text == "(") -
             static_cast<int>(word.text == ">" || word.text == "]" || word.text == ")");
    if (depth == 0 && word.is_identifier()) name = word.text;
  }
  return name;
}

/// ptxas refuses the first undefined function. Without ptxas, and for variables, the PTX shows what is missing.
std::set<std::string> undefined_symbols(const toolkit::ProgramOutput& output) {
  std::set<std::string> symbols;
  if (const std::string_view rest = after(output.log, "Unresolved extern function '"); !rest.empty())
    symbols.emplace(before(rest, "'"));
  for (std::string_view rest = after(output.ptx, "\n.extern "); !rest.empty(); rest = after(rest, "\n.extern ")) {
    const std::string_view line = trim(before(rest, "\n"));
    if (!line.starts_with(".shared")) symbols.emplace(image::next_symbol(line, line.rfind(' ') + 1));
  }
  // The driver supplies these.
  for (const char* const symbol : {"vprintf", "malloc", "free", "__assertfail"}) symbols.erase(symbol);
  return symbols;
}

/// Returns "file(line)" for the last piece of device code that spells the name, since the user's own comes last.
std::string position_of_use(std::string_view name, const slice::Unit& unit, const slice::Slice& slice) {
  const slice::NameId wanted = unit.names.find(name);
  for (auto id = static_cast<PieceId>(slice.size()); id-- > 0;) {
    const Piece& piece = unit.pieces[id];
    const bool may_run = slice[id].is_open && (is_device_code(piece) || piece.has(trait::kConstexpr));
    if (!may_run || std::ranges::count(unit.mentions_of(piece), wanted, &slice::Mention::name) == 0) continue;
    slice::Lexer lexer(unit.text_of(piece));
    slice::Lexeme word = lexer.next();
    const std::string_view spelled = name.starts_with("operator") ? after(name, "operator") : name;
    while (!word.at_end() && word.text != spelled) word = lexer.next();
    const slice::Location at =
        slice::Locator(unit).at(piece.begin + static_cast<uint32_t>(word.at_end() ? 0 : lexer.offset_of(word)));
    if (at.file < unit.files.size()) return concat(unit.files[at.file], "(", at.line, "): ");
  }
  return {};
}

}  // namespace

Blame assign_blame(std::string_view log, const slice::Unit& unit, const slice::Slice& slice,
                   const slice::Policy& policy) {
  std::multimap<std::string, Diagnostic, std::less<>> errors;
  for (Diagnostic& diagnostic : parse_diagnostics(log)) {
    if (diagnostic.severity == Severity::error) errors.emplace(diagnostic.file, diagnostic);
  }
  Blame blame;
  std::set<const Diagnostic*> in_device_code;
  // This error has no position. It is of a constant that points to a function of the host's.
  const std::string pointee =
      image::demangle(std::string(before(after(log, "Cannot take address of function '"), "'")));
  const slice::NameId pointee_name = unit.names.find(unqualified_name(pointee));
  slice::Locator locator(unit);
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (!slice[id].is_open || piece.form == slice::Form::name_expression) continue;
    if (!pointee.empty() && piece.form == slice::Form::variable && piece.is_plain_constant() &&
        std::ranges::count(unit.mentions_of(piece), pointee_name, &slice::Mention::name) != 0)
      blame.host_pieces.push_back(id);
    const slice::Location first = locator.at(piece.begin);
    if (first.file >= unit.files.size() || !errors.contains(unit.files[first.file])) continue;
    const slice::Location last = slice::Locator(locator).at(piece.end - 1);
    const auto [begin, end] = errors.equal_range(unit.files[first.file]);
    for (const Diagnostic& error : std::views::values(std::ranges::subrange(begin, end))) {
      const auto line = static_cast<uint32_t>(error.line);
      if (line < first.line || line > last.line) continue;
      const bool is_hosts_constant = piece.is_plain_constant() && piece.form != slice::Form::function &&
                                     error.message.starts_with("dynamic initialization");
      if (is_hosts_constant || (piece.form == slice::Form::function && is_host_code(piece, policy)))
        blame.host_pieces.push_back(id);
      if (piece.is_users() && is_device_code(piece) && !piece.has(trait::kHost)) in_device_code.insert(&error);
    }
  }
  // Where the standard library is missing, an error in a class of the host's may cause others anywhere.
  blame.is_users_device_code =
      !in_device_code.empty() && (!policy.has_stand_ins || in_device_code.size() == errors.size());
  return blame;
}

std::string errors_for_host_symbols(const toolkit::ProgramOutput& output, const slice::Unit& unit,
                                    const slice::Slice& slice, const slice::Policy& policy) {
  std::string errors;
  for (const std::string& symbol : undefined_symbols(output)) {
    const std::string demangled = image::demangle(symbol);
    const std::string_view name = unqualified_name(demangled);
    const slice::NameId id = unit.names.find(name);
    const bool is_hosts = is_declared_by_host_code(name, unit, policy);
    const bool is_devices = std::ranges::any_of(
        unit.pieces, [&](const Piece& piece) { return is_device_code(piece) && unit.name_of(piece) == id; });
    // Nothing can be linked to a whole program, so there a function of C++ that is missing will stay so.
    const bool stays_missing = !policy.emits_external_functions && contains(demangled, "(");
    if (is_devices ? !is_hosts || !stays_missing : !is_hosts && !stays_missing) continue;
    errors += concat(position_of_use(name, unit, slice), "error: identifier \"", name, "\" is undefined",
                     is_hosts ? kIsHostCode : " in device code: it is host code, or has no body", "\n");
  }
  return errors;
}

std::string explain_missing_names(std::string_view log, const slice::Unit& unit, const slice::Policy& policy) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(log, '\n')) {
    lines.emplace_back(line);
    const std::optional<Diagnostic> error = image::parse_heading(line);
    const std::string_view name = error ? unknown_name(error->message) : "";
    if (!error || name.empty()) continue;
    if (is_declared_by_host_code(name, unit, policy)) {
      lines.back() += kIsHostCode;
    } else if (error->message.starts_with("namespace \"std\"")) {
      lines.back() += ": the stand-ins for the standard headers lack it; install g++, whose headers then serve";
    }
  }
  return join(lines, "\n");
}

std::string lost_launches_warning(const std::string& source_name, const slice::Unit& unit, const slice::Slice& slice,
                                  std::string_view error) {
  std::set<std::string> kernels;
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (slice[id].is_kept() && piece.has(trait::kKernel) && piece.has(trait::kTemplated))
      kernels.insert(unit.qualified_name(piece));
  }
  if (kernels.empty()) return {};
  return concat(
      name_of(source_name), ": warning: instantiations of ", join(kernels, ", "),
      " may be missing, because NVRTC cannot compile host code that launches them; ask for each with --kernel. "
      "NVRTC says: ",
      before(after(error, "): "), "\n"), " (", before(error, "): "), "))\n");
}

}  // namespace whittle::dialect
