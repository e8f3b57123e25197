#include "dialect/error_analysis.hpp"

#include <algorithm>

#include "dialect/stand_ins.hpp"
#include "image/diagnostics.hpp"
#include "slice/reach/host_code.hpp"
#include "support/text.hpp"

namespace whittle::dialect {
namespace {

/// Returns the name that an error says is unknown, or empty text for any other error.
std::string_view unknown_name(std::string_view message) {
  if (contains(message, "\" has no member \"")) return before(after(message, "no member \""), "\"");
  return message.ends_with("\" is undefined") ? before(after(message, "\""), "\"") : "";
}

bool is_about_std(std::string_view message) { return message.starts_with("namespace \"std\""); }

bool nvcc_might_accept(const Diagnostic& diagnostic) {
  if (diagnostic.severity != Severity::error) return false;
  const std::string& message = diagnostic.message;
  const bool lacks_header = contains(message, "open source file") || message.starts_with("#error");
  const bool lacks_overload = message.starts_with("more than one instance of overloaded function");
  const std::string_view name = unknown_name(message);
  const bool lacks_name = is_about_std(message) || (!name.empty() && is_declared_implicitly(name));
  return complains_of_host_code(message) || lacks_header || lacks_overload || lacks_name;
}

bool is_declared_by_host_code(std::string_view name, const slice::Unit& unit, const slice::Policy& policy) {
  const slice::NameId id = unit.names.find(name);
  return id != slice::kNoName && std::ranges::any_of(unit.pieces, [&](const slice::Piece& piece) {
           return std::ranges::count(unit.list(piece.declared), id) != 0 && is_host_code(piece, policy);
         });
}

}  // namespace

bool errors_suggest_nvcc(std::string_view log) {
  return std::ranges::any_of(parse_diagnostics(log), nvcc_might_accept);
}

bool complains_of_host_code(std::string_view log) { return contains(log, "JIT mode"); }

std::string blame_host_code(std::string_view log, const slice::Unit& unit, const slice::Policy& policy) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(log, '\n')) {
    lines.emplace_back(line);
    const std::optional<Diagnostic> error = image::parse_heading(line);
    const std::string_view name = error ? unknown_name(error->message) : "";
    if (!error || name.empty()) continue;
    if (is_declared_by_host_code(name, unit, policy)) {
      lines.back() += " in device code: it is host code, as it has no __device__";
    } else if (is_about_std(error->message)) {
      lines.back() += " in device code: it is host-only, or has no stand-in here";
    }
  }
  return join(lines, "\n");
}

}  // namespace whittle::dialect
