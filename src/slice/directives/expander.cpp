#include "slice/directives/expander.hpp"

#include <algorithm>
#include <deque>
#include <span>
#include <unordered_map>
#include <utility>

#include "slice/directives/plain_lines.hpp"
#include "slice/syntax/names.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

using SpacedTokens = std::span<const SpacedToken>;
using Argument = std::vector<SpacedToken>;

constexpr std::string_view kVariadicParameter = "__VA_ARGS__";

/// No list of macros shows names such as __LINE__, __has_include and __is_identifier.
bool may_be_built_in(std::string_view name) {
  return name == "_Pragma" || name.starts_with("__has_") || name.starts_with("__is_") ||
         (name.starts_with("__") && name.size() > 2 && name[2] >= 'A' && name[2] <= 'Z');
}

bool may_name_macro(const SpacedToken& token) {
  const auto* const word = std::ranges::find(kWords, token.text);
  return token.is_identifier() && token.text != "defined" && !is_worded_operator(static_cast<NameId>(word - kWords));
}

bool breaks_line(const SpacedToken& token) { return contains(token.gap, "\n"); }

struct Macro {
  bool takes_arguments = false;
  std::vector<std::string_view> parameters;
  std::vector<SpacedToken> replacement;
  bool is_being_expanded = false;

  bool is_variadic() const { return !parameters.empty() && parameters.back() == kVariadicParameter; }
  size_t position_of(std::string_view name) const {
    return static_cast<size_t>(std::ranges::find(parameters, name) - parameters.begin());
  }
  bool has_parameter(std::string_view name) const { return position_of(name) < parameters.size(); }
};

/// The tokens start with the opening parenthesis. Returns those after the closing one.
SpacedTokens read_parameters(SpacedTokens tokens, Macro& macro) {
  if (tokens.size() > 1 && tokens[1].text == ")") return tokens.subspan(2);
  for (;; tokens = tokens.subspan(2)) {
    require_plain(tokens.size() > 2 && !macro.is_variadic());
    const SpacedToken& name = tokens[1];
    require_plain(name.text == "..." ||
                  (may_name_macro(name) && !may_be_built_in(name.text) && !macro.has_parameter(name.text)));
    macro.parameters.push_back(name.is_identifier() ? name.text : kVariadicParameter);
    if (tokens[2].text == ")") return tokens.subspan(3);
    require_plain(tokens[2].text == ",");
  }
}

/// The tokens are those after the macro's name.
Macro read_definition(SpacedTokens tokens) {
  Macro macro;
  macro.takes_arguments = !tokens.empty() && tokens[0].gap.empty();
  if (macro.takes_arguments) {
    require_plain(tokens[0].text == "(");
    tokens = read_parameters(tokens, macro);
  }
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1].text : "";
    if (word == "#") require_plain(macro.has_parameter(next));
    if (word == "##") require_plain(i != 0 && !next.empty() && next != "##");
    if (word.starts_with("__VA_")) require_plain(macro.has_parameter(word));
    macro.replacement.push_back({tokens[i].kind, word, i == 0 || tokens[i].gap.empty() ? "" : " "});
  }
  return macro;
}

/// The tokens start with the opening parenthesis, and are left to start after the closing one.
std::vector<Argument> take_arguments(SpacedTokens& tokens, const Macro& macro) {
  std::vector<Argument> arguments;
  size_t start = 1;
  size_t at = 0;
  for (size_t depth = 0; at == 0 || depth != 0; ++at) {
    require_plain(at < tokens.size());
    const std::string_view word = tokens[at].text;
    if (word == "(") ++depth;
    if (word == ")") --depth;
    const bool takes_commas = macro.is_variadic() && arguments.size() + 1 == macro.parameters.size();
    if (depth == 0 || (depth == 1 && word == "," && !takes_commas)) {
      arguments.emplace_back(&tokens[start], &tokens[at]);
      start = at + 1;
    }
  }
  tokens = tokens.subspan(at);
  if (macro.parameters.empty() && at == 2) return {};
  require_plain(arguments.size() == macro.parameters.size() && std::ranges::none_of(arguments, &Argument::empty));
  for (Argument& argument : arguments) argument[0].gap = {};
  return arguments;
}

/// Tells whether two tokens could be read as one if nothing stood between them.
bool could_merge(std::string_view left, std::string_view right) {
  constexpr std::string_view kOperators = "+-*/%^&|<>=!:";
  constexpr std::string_view kSingles = "(){}[];,?~";
  const std::string_view last = left.substr(left.size() - 1);
  const std::string_view first = right.substr(0, 1);
  if (contains(kSingles, last) || contains(kSingles, first)) return false;
  return contains(kOperators, last) == contains(kOperators, first) || lex(concat(left, right)).size() != 2;
}

/// Collects tokens. It spaces them as NVRTC does, since columns reach LTO-IR and the carets of some diagnostics.
class TokenList {
 public:
  /// The next token takes the place of a name that had this gap.
  void keep_gap(std::string_view gap) {
    if (!gap.empty()) kept_gap_ = gap;
  }
  void add(SpacedToken token) {
    keep_gap(token.gap);
    token.gap = std::exchange(kept_gap_, {});
    const bool is_new_neighbour = !tokens_.empty() && tokens_.back().text.end() != token.text.begin();
    if (is_new_neighbour && token.gap.empty() && could_merge(tokens_.back().text, token.text)) token.gap = " ";
    tokens_.push_back(token);
  }
  void add(SpacedTokens tokens) {
    for (const SpacedToken& token : tokens) add(token);
  }
  SpacedToken take_last() {
    const SpacedToken last = tokens_.back();
    tokens_.pop_back();
    return last;
  }
  SpacedTokens tokens() const { return tokens_; }

 private:
  std::vector<SpacedToken> tokens_;
  std::string_view kept_gap_;
};

class Expander {
 public:
  Expander(const MacroTable& predefined, const MacroTable& of_headers)
      : predefined_(predefined), of_headers_(of_headers) {}

  std::string expand_text(std::string_view text) {
    std::string output;
    const auto* counted_to = text.begin();
    for (const PlainLine& line : read_plain_lines(text)) {
      const bool is_directive = line[0].text == "#";
      if (is_directive ? !obey(SpacedTokens(line).subspan(1)) : is_skipping()) continue;
      output.append(static_cast<size_t>(std::count(counted_to, line[0].text.begin(), '\n')), '\n');
      counted_to = line[0].text.begin();
      write_line(line, output);
    }
    require_plain(conditions_.empty());
    return output;
  }

 private:
  enum class Source : uint8_t { line, argument, replacement };

  struct Condition {
    bool holds = false;
    bool has_else = false;
  };

  bool is_skipping() const { return !std::ranges::all_of(conditions_, &Condition::holds); }

  void write_line(SpacedTokens line, std::string& output) {
    require_plain(std::ranges::none_of(line.subspan(1), breaks_line));
    // A pragma's name is never a macro's.
    const size_t verbatim = line[0].text == "#" ? 3 : 0;
    TokenList expanded;
    expanded.add(line.first(verbatim));
    expand(line.subspan(verbatim), Source::line, expanded);
    for (const SpacedToken& token : expanded.tokens()) {
      // In a pragma it is the preprocessor that reports a malformed number.
      require_plain(verbatim == 0 || token.kind != LexemeKind::number || parse_number<unsigned>(token.text));
      output.append(without_comments(token.gap)).append(token.text);
      require_plain(output.size() < kMostBytes);
    }
  }

  /// The words are those after the `#`. Returns whether the directive is one for the compiler.
  bool obey(SpacedTokens words) {
    require_plain(!words.empty());
    const std::string_view kind = words[0].text;
    if (kind == "ifdef" || kind == "ifndef") {
      require_plain(words.size() == 2 && has_known_state(words[1]) && conditions_.size() < kDeepestNesting);
      conditions_.push_back({.holds = find(words[1].text).has_value() == (kind == "ifdef")});
    } else if (kind == "else") {
      require_plain(words.size() == 1 && !conditions_.empty() && !conditions_.back().has_else);
      conditions_.back() = {.holds = !conditions_.back().holds, .has_else = true};
    } else if (kind == "endif") {
      require_plain(words.size() == 1 && !conditions_.empty());
      conditions_.pop_back();
    } else if (is_skipping()) {
      require_plain(kind == "define" || kind == "undef" || kind == "pragma" || kind == "error");
    } else if (kind == "pragma") {
      // NVRTC expands the macros in `#pragma unroll`, and leaves them in the others.
      const auto is_macro = [this](const SpacedToken& word) { return word.is_identifier() && find(word.text); };
      require_plain(words.size() > 1 && (words[1].text == "unroll" || words[1].text.starts_with("nv_diag")));
      require_plain(std::ranges::none_of(words[1].text == "unroll" ? words.first(2) : words, is_macro));
      return true;
    } else {
      require_plain(words.size() > 1 && has_known_state(words[1]) && !may_be_built_in(words[1].text) &&
                    predefined_.directives_for(words[1].text).empty());
      std::optional<Macro>& macro = find(words[1].text);
      require_plain(kind == "define" ? !macro : kind == "undef" && words.size() == 2);
      macro = kind == "define" ? std::optional(read_definition(words.subspan(2))) : std::nullopt;
    }
    return false;
  }

  /// A reserved name that no table has may still be a macro, of which only NVRTC knows.
  bool has_known_state(const SpacedToken& name) {
    return may_name_macro(name) && (!name.text.starts_with("__") || find(name.text));
  }

  /// The tables hold thousands of macros, so each is read only when its name comes up.
  std::optional<Macro>& find(std::string_view name) {
    const auto [known, is_new] = macros_.try_emplace(name);
    if (!is_new) return known->second;
    std::string_view directives = of_headers_.directives_for(name);
    if (directives.empty()) directives = predefined_.directives_for(name);
    if (directives.empty()) {
      require_plain(!may_be_built_in(name));
    } else if (const PlainLine last = read_plain_lines(directives).back(); last[1].text == "define") {
      known->second = read_definition(SpacedTokens(last).subspan(3));
    }
    return known->second;
  }

  void expand(SpacedTokens tokens, Source source, TokenList& output) {
    require_plain(++depth_ < kDeepestNesting && (tokens_read_ += tokens.size()) < kMostTokens);
    while (!tokens.empty()) {
      const SpacedToken& token = tokens[0];
      tokens = tokens.subspan(1);
      require_plain(!token.text.starts_with('#'));
      output.keep_gap(token.gap);
      if (!token.is_identifier() || !expand_use(find(token.text), tokens, source, output)) output.add(token);
    }
    --depth_;
  }

  /// The tokens are those after the name, and lose the arguments. Returns false if the name stays as it is.
  bool expand_use(std::optional<Macro>& macro, SpacedTokens& tokens, Source source, TokenList& output) {
    if (!macro) return false;
    require_plain(!macro->is_being_expanded);
    std::vector<Argument> arguments;
    if (macro->takes_arguments) {
      // The parenthesis could come from further out, except in an argument.
      require_plain(!tokens.empty() || source == Source::argument);
      if (tokens.empty() || tokens[0].text != "(") return false;
      arguments = take_arguments(tokens, *macro);
    }
    const TokenList replacement = substitute(*macro, arguments);
    macro->is_being_expanded = true;
    expand(replacement.tokens(), Source::replacement, output);
    macro->is_being_expanded = false;
    return true;
  }

  TokenList substitute(const Macro& macro, const std::vector<Argument>& arguments) {
    TokenList result;
    const SpacedTokens body = macro.replacement;
    for (size_t i = 0; i < body.size(); ++i) {
      if (body[i].text == "##") continue;
      const bool is_parameter = macro.has_parameter(body[i].text);
      const SpacedTokens part =
          is_parameter ? SpacedTokens(arguments[macro.position_of(body[i].text)]) : body.subspan(i, 1);
      require_plain((tokens_read_ += part.size()) < kMostTokens);
      if (i != 0 && body[i - 1].text == "##") {
        result.add(paste(result.take_last(), part[0]));
        result.add(part.subspan(1));
        continue;
      }
      result.keep_gap(body[i].gap);
      if (is_parameter && (i + 1 == body.size() || body[i + 1].text != "##")) {
        expand(part, Source::argument, result);
      } else {
        result.add(part);
      }
    }
    return result;
  }

  SpacedToken paste(const SpacedToken& left, const SpacedToken& right) {
    constexpr size_t kLongestName = 1024;
    const auto is_word = [](const SpacedToken& token) {
      return token.is_identifier() || token.kind == LexemeKind::number;
    };
    require_plain(is_word(left) && is_word(right) && left.text.size() < kLongestName);
    const PlainLine joined = read_plain_lines(pasted_.emplace_back(concat(" ", left.text, right.text)))[0];
    require_plain(joined.size() == 1);
    return {joined[0].kind, joined[0].text, left.gap};
  }

  static constexpr size_t kDeepestNesting = 100;
  static constexpr size_t kMostTokens = size_t{1} << 20U;
  static constexpr size_t kMostBytes = size_t{16} << 20U;

  const MacroTable& predefined_;
  const MacroTable& of_headers_;
  std::unordered_map<std::string_view, std::optional<Macro>> macros_;
  std::deque<std::string> pasted_;
  std::vector<Condition> conditions_;
  size_t depth_ = 0;
  size_t tokens_read_ = 0;
};

}  // namespace

std::optional<std::vector<std::string>> expand_macros(const std::vector<std::string>& texts,
                                                      const MacroTable& predefined, const MacroTable& of_headers) {
  try {
    Expander expander(predefined, of_headers);
    std::vector<std::string> expanded;
    expanded.reserve(texts.size());
    for (const std::string& text : texts) expanded.push_back(expander.expand_text(text));
    return expanded;
  } catch (const NotPlain&) {
    return std::nullopt;
  }
}

std::string as_definition(std::string_view option) {
  const std::string_view macro = after(option, "-D");
  const std::string_view head = before(macro, "=");
  const bool is_name = before(head, "(").find_first_of(" \t/") == std::string_view::npos && after(head, ")").empty();
  if (!is_name) return "#error";
  return concat("#define ", head, " ", contains(macro, "=") ? after(macro, "=") : "1");
}

}  // namespace whittle::slice
