#include "slice/emit/alignment.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "support/text.hpp"

namespace whittle::slice {
namespace {

int bracket_change(std::string_view token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

/// With some, an expansion has balanced brackets. With high, a name that survives in the line is no macro either.
enum class Caution { high, some, none };

/// Matches expanded tokens against their source, in which an identifier may be a macro that stands for any run.
class Matcher {
 public:
  Matcher(std::span<const Lexeme> source, std::span<const Lexeme> expanded, Caution caution)
      : source_(source), expanded_(expanded), wants_balance_(caution != Caution::none), origins_(expanded.size()) {
    if (caution != Caution::high) return;
    for (const Lexeme& token : expanded) survivors_.insert(token.text);
  }

  /// For each expanded token, the index of its source token.
  std::optional<std::vector<size_t>> run() && {
    if (match(0, 0, 0)) return std::move(origins_);
    return std::nullopt;
  }

 private:
  bool line_ends_before(size_t s) const { return s == source_.size() || (s > 0 && source_[s].starts_line); }

  size_t after_arguments(size_t open) const {
    int depth = 0;
    for (size_t s = open; s < source_.size() && s - open < kLongestCall; ++s) {
      depth += (source_[s].text == "(" ? 1 : 0) - (source_[s].text == ")" ? 1 : 0);
      if (depth == 0) return s + 1;
    }
    return open;
  }

  bool match(size_t s, size_t e, size_t macros) {
    const size_t first = s;
    for (; !line_ends_before(s) && e < expanded_.size() && source_[s].text == expanded_[e].text; ++s, ++e)
      origins_[e] = s;
    if (line_ends_before(s) && e == expanded_.size()) return true;
    if (macros == kMostMacros || !tried_.emplace(s, e).second) return false;
    if (!line_ends_before(s) && match_macro(s, e, macros)) return true;
    // A macro's expansion may begin with its own name, or with the tokens that follow it.
    for (; s > first && budget_ > 0; --budget_) {
      if (match_macro(--s, --e, macros)) return true;
    }
    return false;
  }

  bool match_macro(size_t s, size_t e, size_t macros) {
    if (!source_[s].is_identifier() || survivors_.contains(source_[s].text)) return false;
    const bool has_arguments = s + 1 < source_.size() && source_[s + 1].text == "(";
    return (has_arguments && match_expansion(s, after_arguments(s + 1), e, macros)) ||
           match_expansion(s, s + 1, e, macros);
  }

  bool match_expansion(size_t macro, size_t next, size_t e, size_t macros) {
    int depth = 0;
    for (size_t end = e; budget_ > 0; ++end, --budget_) {
      if ((depth == 0 || !wants_balance_) && match(next, end, macros + 1)) {
        std::fill(origins_.begin() + static_cast<ptrdiff_t>(e), origins_.begin() + static_cast<ptrdiff_t>(end), macro);
        return true;
      }
      if (end == expanded_.size() || (wants_balance_ && depth < 0)) break;
      depth += bracket_change(expanded_[end].text);
    }
    return false;
  }

  static constexpr size_t kMostMacros = 64;
  static constexpr size_t kLongestCall = 10'000;

  std::span<const Lexeme> source_;
  std::span<const Lexeme> expanded_;
  bool wants_balance_;
  std::vector<size_t> origins_;
  std::set<std::string_view> survivors_;
  std::set<std::pair<size_t, size_t>> tried_;
  ptrdiff_t budget_ = 20 * static_cast<ptrdiff_t>(expanded_.size()) + 100;  ///< Keeps the search linear.
};

/// NVRTC may write an expansion on the line where the macro's arguments end. Returns the name of the outermost call
/// that the line starting at `first` closes, or else `first`.
size_t call_closed_by_line(const std::vector<Lexeme>& tokens, size_t first) {
  constexpr size_t kLongestCall = 10'000;
  int depth = 0;
  int unopened = 0;
  for (size_t i = first; i < tokens.size() && (i == first || !tokens[i].starts_line); ++i) {
    depth += (tokens[i].text == "(" ? 1 : 0) - (tokens[i].text == ")" ? 1 : 0);
    unopened = std::max(unopened, -depth);
  }
  for (size_t i = first; unopened > 0 && i > 1 && first - i < kLongestCall;) {
    --i;
    unopened += (tokens[i].text == ")" ? 1 : 0) - (tokens[i].text == "(" ? 1 : 0);
    if (unopened == 0) return i - 1;
  }
  return first;
}

}  // namespace

const SourceAligner::Source& SourceAligner::source(const std::string& file) {
  const auto [entry, is_new] = sources_.try_emplace(file);
  Source& source = entry->second;
  if (!is_new) return source;
  source.text = read_(file).value_or("");
  for (const std::string_view line : split(source.text, '\n')) {
    source.line_starts.push_back(static_cast<size_t>(line.data() - source.text.data()));
  }
  source.tokens = lex(source.text);
  size_t line = 0;
  for (const Lexeme& token : source.tokens) {
    const auto offset = static_cast<size_t>(token.text.data() - source.text.data());
    while (line + 1 < source.line_starts.size() && source.line_starts[line + 1] <= offset) ++line;
    source.positions.push_back(
        {static_cast<uint32_t>(line + 1), static_cast<uint32_t>(offset - source.line_starts[line])});
  }
  return source;
}

std::optional<std::string_view> SourceAligner::source_line(const std::string& file, uint32_t line) {
  const Source& text = source(file);
  if (line == 0 || line > text.line_starts.size()) return std::nullopt;
  return before(before(std::string_view(text.text).substr(text.line_starts[line - 1]), "\n"), "\r");
}

std::vector<SourcePosition> SourceAligner::align(const std::string& file, uint32_t line,
                                                 const std::vector<Lexeme>& tokens) {
  const Source& text = source(file);
  const auto line_start = static_cast<size_t>(
      std::ranges::lower_bound(text.positions, line, {}, &SourcePosition::line) - text.positions.begin());
  const size_t call = call_closed_by_line(text.tokens, line_start);
  for (const auto& [first, caution] : {std::pair{line_start, Caution::high},
                                       {call, Caution::high},
                                       {line_start, Caution::some},
                                       {call, Caution::some},
                                       {line_start, Caution::none}}) {
    const auto origins = Matcher(std::span(text.tokens).subspan(first), tokens, caution).run();
    if (!origins) continue;
    std::vector<SourcePosition> positions;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const size_t origin = (*origins)[i];
      const bool shares_origin =
          (i > 0 && (*origins)[i - 1] == origin) || (i + 1 < tokens.size() && (*origins)[i + 1] == origin);
      positions.push_back(text.positions[first + origin]);
      positions.back().is_expansion = shares_origin || text.tokens[first + origin].text != tokens[i].text;
      if (!positions[i].is_expansion) continue;
      const bool follows_plain_token =
          i == 0 ? origin == 0 : (*origins)[i - 1] + 1 == origin && !positions[i - 1].is_expansion;
      positions[i].is_guess = i > 0 && (*origins)[i - 1] == origin ? positions[i - 1].is_guess : !follows_plain_token;
    }
    return positions;
  }
  return {};
}

}  // namespace whittle::slice
