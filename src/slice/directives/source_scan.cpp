#include "slice/directives/source_scan.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "support/text.hpp"

namespace whittle::slice {
namespace {

constexpr uint8_t kSpelled = 1U << 0U;
constexpr uint8_t kPastable = 1U << 1U;
constexpr uint8_t kMacro = 1U << 2U;
constexpr uint8_t kSeen = 1U << 3U;  ///< The table knows some names from the start.
constexpr uint8_t kDefinedAnywhere = 1U << 4U;
constexpr uint8_t kOutsideDirective = 1U << 5U;

/// The header that `"name"` or `<name>` at the start of `words` names. They all lie in one line of text.
HeaderLookup header_named(std::span<const Lexeme> words) {
  if (words.empty()) return {};
  const std::string_view line(words[0].text.begin(), words.back().text.end());
  const bool is_quoted = line.starts_with('"');
  // In the operand of __has_include, the lexer takes the rest of `<a//b.h>` for a comment.
  const size_t end = line.find(is_quoted ? '"' : '>', 1);
  if ((!is_quoted && !line.starts_with('<')) || end == std::string_view::npos) return {};
  return {.name = std::string(line.substr(1, end - 1)), .is_quoted = is_quoted};
}

/// The parameters of the macro that `define NAME(...)` defines, and where its body starts.
std::pair<std::vector<std::string_view>, size_t> macro_parameters(const std::vector<Lexeme>& words) {
  std::vector<std::string_view> parameters;
  const bool takes_arguments =
      words.size() > 2 && words[2].text == "(" && words[1].text.data() + words[1].text.size() == words[2].text.data();
  if (!takes_arguments) return {parameters, 2};
  size_t i = 3;
  for (; i < words.size() && words[i].text != ")"; ++i) {
    if (words[i].text != ",") parameters.push_back(words[i].text == "..." ? "__VA_ARGS__" : words[i].text);
  }
  return {parameters, i + 1};
}

/// Adds the headers that one directive asks `prober` about. Returns the macro that it makes a prober too, if any.
std::string read_probes(std::string_view directive, std::string_view prober, const auto& may_be_macro,
                        std::vector<HeaderLookup>& lookups) {
  const std::vector<Lexeme> words = lex(directive);
  const bool is_definition = words[0].text == "define";
  const auto [parameters, body] =
      is_definition ? macro_parameters(words) : std::pair{std::vector<std::string_view>(), size_t{1}};
  const auto text_at = [&words](size_t i) { return i < words.size() ? words[i].text : ""; };
  std::string wrapper;
  for (size_t i = body; i < words.size(); ++i) {
    const bool is_tested = text_at(i - 1) == "defined" || (text_at(i - 1) == "(" && text_at(i - 2) == "defined");
    if (words[i].text != prober || is_tested) continue;
    const bool forwards = parameters.size() == 1 && text_at(i + 2) == parameters[0] && text_at(i + 3) == ")";
    if (is_definition && (forwards || (i == 2 && words.size() == 3))) {
      wrapper = words[1].text;
      continue;
    }
    HeaderLookup lookup = text_at(i + 1) == "(" ? header_named(std::span(words).subspan(i + 2)) : HeaderLookup();
    // In a macro, quotes refer to the folder of whichever file uses it, and parameters may be part of the name.
    const auto in_name = [&lookup](std::string_view parameter) { return contains(lookup.name, parameter); };
    if (is_definition && (lookup.is_quoted || std::ranges::any_of(parameters, in_name))) lookup = {};
    // The words between angle brackets are expanded once they have passed through a macro, and lose their comments.
    const auto is_macro = [&](const Lexeme& word) { return word.is_identifier() && may_be_macro(word.text); };
    const bool has_gap = lookup.name.find_first_of(" \t*") != std::string::npos;
    if (!lookup.is_quoted && (has_gap || std::ranges::any_of(lex(lookup.name), is_macro))) lookup = {};
    lookup.is_probe = true;
    lookups.push_back(std::move(lookup));
  }
  return wrapper;
}

/// Follows the parentheses of one file. Those that a branch of an #if leaves open never count.
class OpenCalls {
 public:
  void read(const Lexeme& token, std::vector<std::string>& callers_around_pragmas) {
    if (token.is_identifier()) last_name_ = token.text;
    if (token.text == "(") calls_.push_back({last_name_});
    if (token.text == ")" && !calls_.empty()) {
      const Call closed = calls_.back();
      calls_.pop_back();
      last_name_ = closed.name;  // Its expansion may end in the name of another macro.
      if (!closed.holds_pragma) return;
      callers_around_pragmas.emplace_back(closed.name);
      note_pragma();
    } else if (!token.is_identifier()) {
      last_name_ = {};
    }
  }

  void note_pragma() {
    if (!calls_.empty()) calls_.back().holds_pragma = true;
  }

 private:
  struct Call {
    std::string_view name;
    bool holds_pragma = false;
  };
  std::vector<Call> calls_;
  std::string_view last_name_;
};

}  // namespace

NameId SourceScanner::note(const Lexeme& word, bool in_vocabulary) {
  std::string_view name = word.text;
  needed_standard_ = std::max(needed_standard_, first_standard_with(word));
  defeats_macro_list_ |= name == "\"once\"";
  if (word.kind == LexemeKind::string) name.remove_prefix(name.rfind('"') + 1);  // A suffix may be a macro.
  if (word.kind == LexemeKind::character || (word.kind == LexemeKind::punctuator && name != "(" && name != ")")) {
    return kNoName;
  }
  const NameId id = names_.intern(name);
  if (id >= roles_.size()) roles_.resize(2 * names_.size());
  roles_[id] |= in_vocabulary ? kSeen | kSpelled : kSeen;
  return id;
}

bool SourceScanner::spells(std::string_view name) const {
  const NameId id = names_.find(name);
  return id != kNoName && (roles_[id] & kSeen) != 0;
}

size_t SourceScanner::add(std::string_view text, bool in_vocabulary) {
  includes_.emplace_back();
  const std::string joined = join_spliced_lines(without_byte_order_mark(text));
  hazards_.has_trigraph |= has_trigraph(joined);
  Lexer lexer(joined);
  OpenCalls calls;
  for (Lexeme word = lexer.next(); !word.at_end(); word = lexer.next()) {
    if (word.starts_directive()) {
      const std::vector<Lexeme> words = lexer.rest_of_line();
      if (words.empty()) continue;
      if (words[0].text == "pragma") calls.note_pragma();
      const size_t begin = lexer.offset_of(words[0]);
      add_directive(std::string_view(joined).substr(begin, lexer.position() - begin), words, in_vocabulary);
      continue;
    }
    calls.read(word, hazards_.callers_around_pragmas);
    const NameId id = note(word, in_vocabulary);
    if (id == kNoName) continue;
    roles_[id] |= kOutsideDirective;
    if (in_vocabulary) code_.push_back(id);
  }
  return includes_.size() - 1;
}

void SourceScanner::add_directive(std::string_view text, const std::vector<Lexeme>& words, bool in_vocabulary) {
  const std::string_view directive = words[0].text;
  const bool is_definition = directive == "define" && words.size() > 1;
  renumbers_lines_ |= directive == "line" || words[0].kind == LexemeKind::number;
  defeats_macro_list_ |=
      directive == "assert" || directive == "unassert" || (is_definition && contains(words[1].text, "\\"));
  if (is_definition || directive == "if" || directive == "elif") {
    expressions_.push_back({includes_.size() - 1, std::string(text)});
  } else if (directive.starts_with("include")) {
    includes_.back().push_back(header_named(std::span(words).subspan(1)));
    includes_.back().back().is_next = directive != "include";
    if (!includes_.back().back().name.empty()) return;  // No macro expands in a header's name.
    expressions_.push_back({includes_.size() - 1, std::string(text)});
  }
  for (const Lexeme& word : std::span(words).subspan(1)) {
    const NameId id = note(word, in_vocabulary);
    if (in_vocabulary && !is_definition && id != kNoName) code_.push_back(id);
  }
  if (is_definition) roles_[note(words[1], in_vocabulary)] |= kDefinedAnywhere;
  if (is_definition && in_vocabulary) add_definition(words);
}

void SourceScanner::add_definition(const std::vector<Lexeme>& words) {
  roles_[note(words[1], true)] |= kMacro;
  auto [parameters, body] = macro_parameters(words);
  std::ranges::sort(parameters);
  ptrdiff_t depth = 0;
  for (size_t i = body; i < words.size(); ++i) {
    depth += (words[i].text == "(" ? 1 : 0) - (words[i].text == ")" ? 1 : 0);
    if (!std::ranges::binary_search(parameters, words[i].text)) roles_[note(words[i], true)] |= kPastable;
  }
  leaves_arguments_open_ |= depth > 0;
}

bool SourceScanner::may_be_macro(std::string_view name) const {
  const bool may_be_predefined = name.starts_with("__") && to_lower(std::string(name)) != name;
  const NameId id = names_.find(name);
  return may_be_predefined || (id != kNoName && (roles_[id] & kDefinedAnywhere) != 0);
}

std::vector<std::string> SourceScanner::defined_header_names() const {
  std::set<std::string> names;
  for (const Expression& expression : expressions_) {
    const bool is_definition = expression.text.starts_with("define");
    if (!is_definition && !expression.text.starts_with("include")) continue;
    std::string text = expression.text;
    if (is_definition && text.find_first_of("\"<") != std::string::npos) {
      const std::vector<Lexeme> words = lex(text);
      names.insert(header_named(std::span(words).subspan(2)).name);
    }
    // A macro may also put the quotes around its argument.
    std::ranges::replace_if(text, [](char c) { return contains("\t\r\"<>(),", {&c, 1}); }, ' ');
    for (const std::string_view word : split(text, ' ')) {
      if (word.size() > 2 && contains(word.substr(1, word.size() - 2), ".")) names.emplace(word);
    }
  }
  names.erase("");
  return {names.begin(), names.end()};
}

std::vector<std::vector<HeaderLookup>> SourceScanner::lookups() const {
  std::vector<std::vector<HeaderLookup>> lookups = includes_;
  const auto is_macro = [this](std::string_view name) { return may_be_macro(name); };
  std::vector<std::string> probers{"__has_include", "__has_include_next"};
  for (size_t next = 0; next < probers.size(); ++next) {
    // Each wrapper costs a pass. Past a few, the headers that they ask about count as unknown.
    constexpr size_t kMostProbers = 64;
    // NVRTC also answers a __has_include in ordinary code, which is not read here.
    if (next == kMostProbers || (roles_[names_.find(probers[next])] & kOutsideDirective) != 0) {
      lookups[0].push_back({.name = {}, .is_probe = true});
      break;
    }
    for (const Expression& expression : expressions_) {
      if (!contains(expression.text, probers[next])) continue;
      std::string wrapper = read_probes(expression.text, probers[next], is_macro, lookups[expression.file]);
      if (!wrapper.empty() && std::ranges::find(probers, wrapper) == probers.end())
        probers.push_back(std::move(wrapper));
    }
  }
  return lookups;
}

Vocabulary SourceScanner::vocabulary() const {
  // Only what stands in a macro's body or among a macro's arguments can become an operand of ##.
  std::vector<uint8_t> roles = roles_;
  size_t depth = 0;
  bool after_macro = false;
  for (const NameId id : code_) {
    if (id == "("_w && (depth > 0 || after_macro)) {
      ++depth;
    } else if (id == ")"_w && depth > 0) {
      after_macro = --depth == 0;  // Its expansion may end in the name of another macro.
    } else {
      after_macro = (roles[id] & kMacro) != 0;
      if (depth > 0 || leaves_arguments_open_) roles[id] |= kPastable;
    }
  }
  Vocabulary vocabulary;
  for (NameId id = 1; id < std::min(roles.size(), names_.size()); ++id) {
    const uint32_t hash = hash_of(names_.spelling(id));
    if ((roles[id] & kSpelled) != 0) vocabulary.spelled.push_back(hash);
    if ((roles[id] & kPastable) != 0) vocabulary.pastable.push_back(hash);
    if ((roles[id] & kMacro) != 0) vocabulary.defined.push_back(hash);
  }
  for (auto* hashes : {&vocabulary.spelled, &vocabulary.pastable, &vocabulary.defined}) std::ranges::sort(*hashes);
  return vocabulary;
}

}  // namespace whittle::slice
