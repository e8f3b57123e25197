#include "slice/syntax/tokens.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

constexpr size_t kStepsPerToken = 64;
constexpr std::string_view kLiteralOperator = "operator\"\"";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

PragmaKind kind_of_pragma(std::string_view word) {
  if (is_one_of(word, {"unroll", "nounroll", "nv_exec_check_disable", "hd_warning_disable", "nv_abi"})) {
    return PragmaKind::attached;
  }
  const bool lasting = word.starts_with("nv_diag") || word.starts_with("diag") ||
                       is_one_of(word, {"pack", "message", "warning", "GCC", "clang", "push_macro", "pop_macro"});
  return lasting ? PragmaKind::lasting : PragmaKind::unknown;
}

std::string_view primary_spelling(std::string_view text) {
  // clang-format off
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 15> kAlternatives = {{
      {"<%", "{"}, {"%>", "}"}, {"<:", "["}, {":>", "]"}, {"and", "&&"}, {"or", "||"}, {"not", "!"}, {"xor", "^"},
      {"bitand", "&"}, {"bitor", "|"}, {"compl", "~"}, {"and_eq", "&="}, {"or_eq", "|="}, {"xor_eq", "^="},
      {"not_eq", "!="}}};
  // clang-format on
  for (const auto& [alternative, primary] : kAlternatives) {
    if (text == alternative) return primary;
  }
  return text;
}

}  // namespace

class Tokenizer {
 public:
  Tokenizer(Tokens& result, size_t begin)
      : result_(result), source_(result.source_), base_(begin), lexer_(std::string_view(source_.text).substr(begin)) {
    for (uint32_t file = 0; file < source_.files.size(); ++file) file_ids_.emplace(source_.files[file], file);
  }

  void run() {
    for (Lexeme lexeme = lexer_.next(); !lexeme.at_end(); lexeme = lexer_.next()) {
      if (lexeme.starts_directive()) {
        read_directive(lexeme);
      } else if (lexeme.text == "_Pragma") {
        read_pragma_operator(lexeme);
      } else {
        add_token(lexeme);
      }
    }
    if (!open_.empty()) throw Unsliceable("a bracket is never closed");
    const auto awaits_declaration = [this](const Pragma& pragma) {
      return pragma.kind == PragmaKind::attached && pragma.next_token == result_.tokens_.size();
    };
    if (std::ranges::any_of(result_.pragmas_, awaits_declaration))
      throw Unsliceable("the text ends between a pragma and what it applies to");
  }

 private:
  TextSpan span_from(const Lexeme& first) const {
    return {static_cast<uint32_t>(base_ + lexer_.offset_of(first)), static_cast<uint32_t>(base_ + lexer_.position())};
  }

  NameId id_of(const Lexeme& lexeme) {
    if (lexeme.is_identifier() &&
        (lexeme.text.starts_with(kByteOrderMark) || static_cast<unsigned char>(lexeme.text[0]) >= 0xFE)) {
      throw Unsliceable("a header starts with a byte-order mark");
    }
    if (lexeme.is_identifier()) {
      // A name with a universal character name in it equals the same name written in UTF-8.
      if (contains(lexeme.text, "\\")) throw Unsliceable("a name is spelled with a universal character name");
      // With C linkage, such a name refers to a function or a variable that no lookup finds.
      if (lexeme.text.starts_with("_Z") &&
          lexeme.text.find_first_of("123456789") == lexeme.text.find_first_not_of("_ZNLK") && lexeme.text.size() > 4)
        throw Unsliceable(concat("the name ", lexeme.text, " may be a mangled one"));
      const NameId id = source_.intern(lexeme.text);
      return is_worded_operator(id) ? source_.names.find(primary_spelling(lexeme.text)) : id;
    }
    if (lexeme.kind == LexemeKind::string) return "<string>"_w;
    if (lexeme.kind != LexemeKind::punctuator) return "<literal>"_w;
    const NameId id = source_.names.find(lexeme.text.size() == 2 ? primary_spelling(lexeme.text) : lexeme.text);
    return id == kNoName ? "<punctuator>"_w : id;
  }

  void add_token(const Lexeme& lexeme) {
    std::vector<Token>& tokens = result_.tokens_;
    const auto index = static_cast<TokenIndex>(tokens.size());
    const TextSpan span = span_from(lexeme);
    Token token{.id = id_of(lexeme), .begin = span.begin, .end = span.end};
    if (opens_group(token.id)) {
      if (open_.size() == kMaxNesting) throw Unsliceable(concat("brackets nest deeper than ", kMaxNesting));
      open_.push_back(index);
    } else if (closes_group(token.id)) {
      // Each closing bracket follows its opening one in kWords.
      if (open_.empty() || tokens[open_.back()].id + 1 != token.id) throw Unsliceable("brackets do not match");
      token.partner = open_.back();
      tokens[token.partner].partner = index;
      open_.pop_back();
    }
    tokens.push_back(token);
  }

  void read_directive(const Lexeme& hash) {
    const std::vector<Lexeme> words = lexer_.rest_of_line();
    const TextSpan span = span_from(hash);
    const std::string_view directive = words.empty() ? "" : words[0].text;
    if (directive == "line" && words.size() > 1) {
      add_marker(span, words);
    } else if (directive == "pragma") {
      add_pragma(span, std::span(words).subspan(1));
    } else if (directive != "ident") {
      throw Unsliceable(concat("the preprocessed text has a #", directive, " directive"));
    }
  }

  void add_marker(TextSpan span, const std::vector<Lexeme>& words) {
    LineMarker marker{.offset = span.end + 1,
                      .file = source_.markers.empty() ? 0 : source_.markers.back().file,
                      .line = parse_number<uint32_t>(words[1].text).value_or(1)};
    if (words.size() > 2) {
      const auto [entry, is_new] = file_ids_.emplace(unquote(words[2].text), source_.files.size());
      if (is_new) source_.files.push_back(entry->first);
      marker.file = entry->second;
    }
    source_.markers.push_back(marker);
  }

  void read_pragma_operator(const Lexeme& keyword) {
    const bool opened = lexer_.next().text == "(";
    const Lexeme literal = lexer_.next();
    if (!opened || literal.kind != LexemeKind::string || lexer_.next().text != ")") {
      throw Unsliceable("a _Pragma has no string");
    }
    const std::string content = unquote(literal.text);
    add_pragma(span_from(keyword), lex(content));
  }

  void add_operators(const Lexeme& word, std::vector<NameId>& operators) {
    const NameId token = id_of(word);
    if (is_overloadable(token)) operators.push_back(function_for(token));
    // A comparison may be rewritten as another, and its `>` may be half of a shift.
    if (token >= "<"_w && token <= "!="_w)
      operators.insert(operators.end(), {"operator<=>"_w, "operator=="_w, "operator!="_w, "operator>>"_w});
    if (token != "<literal>"_w && token != "<string>"_w) return;
    if (const std::string name = literal_operator_of(word.text); !name.empty())
      operators.push_back(source_.intern(name));
  }

  void add_pragma(TextSpan span, std::span<const Lexeme> words) {
    if (words.empty() || is_one_of(words[0].text, {"once", "nv_hdrstop"})) {
      // They speak of files, and a slice is one file.
      const auto blank = [](char c) { return c != '\n'; };
      std::replace_if(source_.text.begin() + span.begin, source_.text.begin() + span.end, blank, ' ');
      return;
    }
    Pragma pragma{span, static_cast<TokenIndex>(result_.tokens_.size()), kind_of_pragma(words[0].text), {}, {}, false};
    for (const Lexeme& word : words.subspan(1)) {
      if (pragma.kind == PragmaKind::attached) add_operators(word, pragma.operators);
      if (word.is_identifier()) pragma.arguments.push_back(source_.intern(word.text));
    }
    pragma.affects_code = pragma.kind == PragmaKind::unknown || words[0].text == "pack" || words[0].text == "nv_abi";
    if (pragma.kind != PragmaKind::attached) source_.lasting_pragmas.push_back(span);
    if (pragma.kind != PragmaKind::lasting || words[0].text == "pack") {
      source_.pragma_arguments.insert(source_.pragma_arguments.end(), pragma.arguments.begin(), pragma.arguments.end());
    }
    result_.pragmas_.push_back(std::move(pragma));
  }

  Tokens& result_;
  SourceText& source_;
  size_t base_;
  Lexer lexer_;
  std::unordered_map<std::string, uint32_t> file_ids_;
  std::vector<TokenIndex> open_;
};

Tokens::Tokens(SourceText& source, size_t begin) : source_(source), tokens_(1) {
  if (source.text.size() > kMaxTextBytes) {
    throw Unsliceable(concat("the preprocessed text is over ", kMaxTextBytes >> 20U, " MiB"));
  }
  source.intern("");
  tokens_.reserve((source.text.size() - begin) / 5);
  Tokenizer(*this, begin).run();
  end_ = static_cast<TokenIndex>(tokens_.size());
  const auto text_end = static_cast<uint32_t>(source.text.size());
  budget_ = kStepsPerToken * tokens_.size() + kMaxNesting * kMaxNesting * kStepsPerToken;
  tokens_.resize(tokens_.size() + 4, {.begin = text_end, .end = text_end});
}

std::span<const Pragma> Tokens::pragmas_before(TokenIndex first, TokenIndex last) const {
  const auto begin = std::ranges::lower_bound(pragmas_, first, {}, &Pragma::next_token);
  return {begin, std::ranges::upper_bound(begin, pragmas_.end(), last, {}, &Pragma::next_token)};
}

std::pair<NameId, TokenIndex> Tokens::operator_name(TokenIndex i) const {
  const Tokens& t = *this;
  const NameId first = t[++i];
  if (first == "<string>"_w) {
    const std::string attached = literal_operator_of(text(i));
    if (!attached.empty()) return {source_.intern(attached), i + 1};
    return {source_.intern(concat(kLiteralOperator, text(i + 1))), std::min(i + 2, end_)};
  }
  if (first == "new"_w || first == "delete"_w || first == "co_await"_w) {
    const bool array = t[i + 1] == "["_w && t[i + 2] == "]"_w;
    return {source_.intern(concat("operator ", text(i))), i + (array ? 3 : 1)};
  }
  if (first == "("_w || first == "["_w) return {source_.intern(first == "("_w ? "operator()" : "operator[]"), skip(i)};
  if (first == "="_w || first == "->"_w) return {source_.intern(concat("operator", text(i))), i + 1};
  if (first == "<<<"_w) return {"operator<<"_w, i + 1};
  if (!is_overloadable(first)) return {"operator"_w, i};
  const NameId shift = shift_at(i);
  return shift == kNoName ? std::pair{function_for(first), i + 1} : std::pair{function_for(shift), i + 2};
}

NameId Tokens::shift_at(TokenIndex i) const {
  const Token& next = tokens_[i + 1];
  if (tokens_[i].id != ">"_w || tokens_[i].end != next.begin) return kNoName;
  if (next.id == ">"_w) return ">>"_w;
  return next.id == ">="_w ? ">>="_w : kNoName;
}

void Tokens::charge(size_t steps) const {
  if (steps > budget_) throw Unsliceable("parsing it would take more than linear time");
  budget_ -= steps;
}

std::string literal_operator_of(std::string_view literal) {
  size_t start = literal.find_last_of("\"'") + 1;
  if (literal.empty() || (literal[0] >= '0' && literal[0] <= '9') || literal[0] == '.') {
    const bool hex = literal.starts_with("0x") || literal.starts_with("0X");
    const std::string_view exponents = hex ? "pP" : "eE";
    const size_t digits = hex || literal.starts_with("0b") || literal.starts_with("0B") ? 2 : 0;
    start = literal.find_first_not_of(hex ? "0123456789abcdefABCDEF.'" : "0123456789.'", digits);
    if (start < literal.size() && contains(exponents, literal.substr(start, 1))) {
      const size_t end = std::min(literal.find_first_not_of("+-0123456789", start + 1), literal.size());
      if (end > start + 1) start = end;
    }
  }
  return start >= literal.size() ? "" : concat(kLiteralOperator, literal.substr(start));
}

}  // namespace whittle::slice
