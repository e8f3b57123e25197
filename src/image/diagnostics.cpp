#include "image/diagnostics.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace whittle {
namespace image {
namespace {

constexpr size_t kIndent = 2;  // NVRTC indents a quoted line and its caret by this much.
constexpr std::string_view kRemark = "Remark: The warnings can be suppressed";

bool is_caret(std::string_view line) { return trim(line) == "^" && line.find('^') >= kIndent; }

/// Takes "name(12)" apart.
void read_position(std::string_view position, Diagnostic& diagnostic) {
  const size_t open = position.rfind('(');
  if (open == std::string_view::npos || !position.ends_with(')')) return;
  if (const auto line = parse_number<int>(position.substr(open + 1, position.size() - open - 2))) {
    diagnostic.file = position.substr(0, open);
    diagnostic.line = *line;
  }
}

}  // namespace

std::optional<Diagnostic> parse_heading(std::string_view line) {
  static constexpr std::array<std::pair<std::string_view, Severity>, 6> kWords = {
      {{"error", Severity::error},
       {"catastrophic error", Severity::error},
       {"internal error", Severity::error},
       {"fatal", Severity::error},
       {"warning", Severity::warning},
       {"remark", Severity::remark}}};
  if (line.empty() || line.starts_with(' ')) return std::nullopt;
  // A severity follows the position, a tool's name, or nothing.
  constexpr std::string_view kAtEnd = "At end of source: ";
  if (line.starts_with(kAtEnd)) line.remove_prefix(kAtEnd.size());
  const size_t position_end = line.find("): ");
  for (const std::string_view rest : {after(line, "): "), after(line, "; "), after(line, " "), line}) {
    for (const auto& [word, severity] : kWords) {
      const std::string_view label = before(rest, ":");
      if (label.size() == rest.size() || trim(before(label, " #")) != word) continue;
      Diagnostic diagnostic{.severity = severity, .message = std::string(trim(after(rest, ":")))};
      if (position_end != std::string_view::npos) read_position(line.substr(0, position_end + 1), diagnostic);
      return diagnostic;
    }
  }
  return std::nullopt;
}

bool has_error(std::string_view log) {
  return std::ranges::any_of(parse_diagnostics(log), [](const Diagnostic& d) { return d.severity == Severity::error; });
}

std::string first_error(std::string_view log) {
  for (const Diagnostic& diagnostic : parse_diagnostics(log)) {
    if (diagnostic.severity == Severity::error)
      return concat(diagnostic.file, "(", diagnostic.line, "): ", diagnostic.message);
  }
  return std::string(before(log, "\n"));
}

std::string join_logs(std::string_view first, std::string_view second) {
  while (second.starts_with("nvrtc: ") && contains(first, before(second, "\n"))) second = after(second, "\n");
  const size_t remark = second.find(kRemark);
  if (remark == std::string_view::npos || !contains(first, kRemark)) return concat(first, second);
  return concat(first, second.substr(0, remark), after(second.substr(remark), "\n\n"));
}

std::string without_warnings(std::string_view log, const std::function<bool(const Diagnostic&)>& is_unwanted) {
  std::string kept;
  bool is_dropped = false;
  for (const std::string_view line : split(log, '\n')) {
    if (const std::optional<Diagnostic> heading = parse_heading(line))
      is_dropped = heading->severity != Severity::error && !heading->file.empty() && is_unwanted(*heading);
    // A diagnostic goes on in lines that are indented or empty.
    else if (!line.empty() && !line.starts_with(' ') && !contains(line, "): note"))
      is_dropped = line.starts_with(kRemark);
    if (!is_dropped) kept += concat(line, "\n");
  }
  if (!is_dropped && !kept.empty()) kept.pop_back();  // The last line had no line break.
  return trim(kept).empty() ? "" : kept;
}

std::string with_remark_of(std::string_view original, std::string log) {
  const size_t remark = original.find(kRemark);
  const size_t warning = log.find("): warning #");
  if (remark == std::string_view::npos || warning == std::string::npos) return log;
  const std::string paragraph = concat("\n\n", before(original.substr(remark), "\n"));
  return log.insert(std::min(log.find("\n\n", warning), log.find_last_not_of('\n') + 1), paragraph);
}

RestoredLog restore_source_lines(std::string_view log, slice::SourceAligner& aligner) {
  const std::vector<std::string_view> lines = split(log, '\n');
  std::vector<std::string> restored(lines.begin(), lines.end());
  Diagnostic current;
  bool is_exact = true;
  std::set<std::tuple<std::string, uint32_t, uint32_t>> places;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (auto heading = parse_heading(lines[i])) current = std::move(*heading);
    if (!lines[i].starts_with(' ') && contains(lines[i], "): note"))
      read_position(lines[i].substr(0, lines[i].find("): note") + 1), current);
    if (i == 0 || current.line == 0 || !is_caret(lines[i])) continue;
    const std::vector<slice::Lexeme> tokens = slice::lex(lines[i - 1]);
    const auto line = static_cast<uint32_t>(std::exchange(current.line, 0));
    const std::optional<std::string_view> source = aligner.source_line(current.file, line);
    is_exact &= source.has_value();
    if (!source || lines[i - 1].substr(std::min(kIndent, lines[i - 1].size())) == *source) continue;
    const auto pointed = std::ranges::find_if(tokens, [&](const slice::Lexeme& token) {
      return static_cast<size_t>(token.text.data() - lines[i - 1].data()) + token.text.size() > lines[i].find('^');
    });
    const std::vector<slice::SourcePosition> positions = aligner.align(current.file, line, tokens);
    const auto index = static_cast<size_t>(pointed - tokens.begin());
    const bool is_aligned = index < positions.size() && positions[index].line == line;
    // A macro's tokens all stand at its name, and NVRTC treats a second error in one place differently.
    is_exact &=
        is_aligned && !positions[index].is_guess && places.emplace(current.file, line, positions[index].column).second;
    // In a slice that was laid out with its columns, the caret is right as it is.
    std::string padding(source->substr(0, is_aligned ? positions[index].column : lines[i].find('^') - kIndent));
    std::ranges::replace_if(padding, [](char c) { return c != '\t'; }, ' ');
    restored[i - 1] = concat("  ", *source);
    restored[i] = concat("  ", padding, "^");
  }
  return {join(restored, "\n"), is_exact};
}

}  // namespace image

std::vector<Diagnostic> parse_diagnostics(std::string_view log) {
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view line : split(log, '\n')) {
    if (auto heading = image::parse_heading(line)) {
      diagnostics.push_back(std::move(*heading));
    } else if (image::is_caret(line) && !diagnostics.empty() && diagnostics.back().column == 0) {
      diagnostics.back().column = static_cast<int>(line.find('^') - image::kIndent + 1);
    }
  }
  return diagnostics;
}

}  // namespace whittle
