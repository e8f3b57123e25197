#include "slice/reach/small_headers.hpp"

#include <algorithm>
#include <array>

#include "slice/reach/users.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// Tells whether instantiating the piece asks something about its arguments that later text could answer differently.
bool asks_about_arguments(const Unit& unit, const Piece& piece, bool is_open) {
  constexpr std::array<std::string_view, 8> kQuestions{"::",       "sizeof",   "alignof", "decltype",
                                                       "noexcept", "requires", "__is_",   "__has_"};
  // The body of an ordinary function is instantiated at the end of the unit, wherever it was first used.
  const bool may_run_early = piece.form != Form::function || piece.has(trait::kConstexpr | trait::kDeducedType);
  const bool counts_body = is_open && may_run_early;
  const uint32_t end = counts_body || piece.body.end == 0 ? piece.end : piece.body.begin;
  const std::string_view text = unit.text_of(TextSpan{piece.begin, end});
  const auto calls = [&](Mention m) { return m.has(Mention::kByArguments) && m.name != unit.name_of(piece); };
  // Braces can call a constructor, and any value can be converted.
  const auto may_convert = [&](Mention m) {
    return calls(m) || (m.has(Mention::kLookup) && (unit.meanings[m.name] & meaning::kAtNamespaceScope) != 0);
  };
  const bool is_function = piece.form == Form::function;
  return std::ranges::any_of(kQuestions, [text](std::string_view word) { return contains(text, word); }) ||
         std::ranges::any_of(unit.mentions_in(piece.head_mentions), calls) ||
         (!is_function && std::ranges::any_of(unit.mentions_in(piece.head_mentions), may_convert)) ||
         (counts_body && std::ranges::any_of(unit.mentions_in(piece.body_mentions), may_convert));
}

/// `extern Vec<double> a[];` instantiates nothing, and is aligned as a Vec only if some other code instantiates it.
bool declares_extern_array_of_class(const Unit& unit, std::string_view text) {
  if (!contains(text, "extern")) return false;
  const std::vector<Lexeme> words = lex(text);
  bool is_extern = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i].text;
    is_extern = word == "extern" || (is_extern && word != ";" && word != "{");
    if (is_extern && word == "[" && i >= 2 && !is_type_keyword(unit.names.find(words[i - 2].text))) return true;
  }
  return false;
}

/// Tells whether the first use of any template, however plain, can change the slice's code. That use decides how
/// `__PRETTY_FUNCTION__` prints the template's arguments, and whether an extern array of its instances is aligned.
bool sees_every_first_use(const Unit& unit, const Slice& slice) {
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    if (!slice[id].is_open || !piece.is_users()) continue;
    const std::string_view text = unit.text_of(piece);
    if (contains(text, "__PRETTY_FUNCTION__") || declares_extern_array_of_class(unit, text)) return true;
  }
  return false;
}

}  // namespace

bool has_small_headers(const Unit& unit) {
  size_t tokens = 0;
  for (const Piece& piece : unit.pieces) {
    if (piece.origin == Origin::user) tokens += piece.head_tokens + piece.body_tokens;
  }
  return tokens > 0 && tokens <= kMaxSmallHeaderTokens;
}

std::vector<PieceId> find_first_users_in_small_headers(const Unit& unit, const Slice& slice,
                                                       const std::vector<bool>& barred) {
  if (!has_small_headers(unit)) return {};
  const bool any_use_matters = sees_every_first_use(unit, slice);
  std::vector<PieceId> templates;
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    // A lambda with a parameter of the type `auto` is a template too, and the last two can hand one out.
    const bool may_be_template = piece.has(trait::kTemplated | trait::kUnnamedType | trait::kDeducedType);
    if (!piece.is_users() || !may_be_template || barred[id]) continue;
    // These leave something behind even if no kept code uses the template.
    const bool defines_friend = piece.has(trait::kFriend) && piece.has(trait::kBody) && !piece.has(trait::kOperator);
    const bool outlasts_use = piece.has(trait::kTemplated) && (defines_friend || piece.has(trait::kCompoundConstant));
    const bool is_kept = slice[id].is_kept();
    if (outlasts_use || (is_kept && (any_use_matters || asks_about_arguments(unit, piece, slice[id].is_open))))
      templates.push_back(id);
  }
  const std::vector<bool> is_user = find_users(unit, templates, barred, may_pass_instantiation_on);
  std::vector<PieceId> found;
  for (PieceId id = 0; id < slice.size(); ++id) {
    if (is_user[id] && unit.pieces[id].origin == Origin::user && !is_root(slice[id].rule)) found.push_back(id);
  }
  return found;
}

}  // namespace whittle::slice
