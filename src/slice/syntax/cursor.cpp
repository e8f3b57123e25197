#include "slice/syntax/cursor.hpp"

#include <unordered_map>

namespace whittle::slice {
namespace {

Traits meaning_of_attribute(std::string_view word) {
  using namespace trait;  // NOLINT(google-build-using-namespace)
  // clang-format off
  static const std::unordered_map<std::string_view, Traits> kKnown{
      {"global", kKernel}, {"tile_global", kKernel}, {"host", kHost},
      {"device", kDevice}, {"constant", kDevice}, {"managed", kDevice}, {"shared", kDevice | kShared},
      {"noinline", kNoInline | kCodeAttribute}, {"always_inline", kCodeAttribute}, {"aligned", kCodeAttribute},
      {"noreturn", kCodeAttribute}, {"pure", kCodeAttribute}, {"const", kCodeAttribute}, {"nothrow", kCodeAttribute},
      {"used", kRetained}, {"retain", kRetained}, {"alias", kRetained}, {"section", kRetained},
      {"constructor", kRetained}, {"destructor", kRetained},
      {"visibility", 0}, {"deprecated", 0}, {"nodiscard", 0}, {"warn_unused_result", 0}, {"unused", 0},
      {"maybe_unused", 0}, {"fallthrough", 0}, {"likely", 0}, {"unlikely", 0}, {"gnu", 0}};
  // clang-format on
  if (word.size() > 4 && word.starts_with("__") && word.ends_with("__")) word = word.substr(2, word.size() - 4);
  const auto known = kKnown.find(word);
  return known == kKnown.end() ? kUnknownAttribute | kCodeAttribute : known->second;
}

}  // namespace

void Cursor::fail() {
  failed_ = true;
  at_ = end_;
}

void Cursor::move_to(TokenIndex i) {
  if (i > end_) fail();
  if (!failed_) at_ = i;
}

void Cursor::step() {
  tokens_.charge(1);
  move_to(tokens_.skip(at_));
}

bool Cursor::opens_arguments() const {
  if (peek() != "<"_w) return false;
  const NameId previous = tokens_[at_ - 1];
  if (!is_identifier(previous)) return takes_template_arguments(previous);
  return guess_ == AngleGuess::every_name || (source_.meanings[previous] & meaning::kTemplate) != 0 ||
         is_builtin_template(previous) || tokens_[at_ - 2] == "template"_w;
}

void Cursor::step_balanced() {
  if (!opens_arguments()) return step();
  const bool are_parameters = tokens_[at_ - 1] == "template"_w;
  const TokenRange arguments = template_arguments();
  // No template argument holds an `=`, so `a = n < 2, b = n > 4` shows that n was taken for a template in error.
  for (TokenIndex i = arguments.begin; i < arguments.end && !are_parameters; i = tokens_.skip(i)) {
    if (tokens_[i] == "="_w && tokens_[i - 1] != "operator"_w) return fail();
  }
}

bool Cursor::accept(NameId id) {
  if (peek() != id) return false;
  move_to(at_ + 1);
  return true;
}

void Cursor::expect(NameId id) {
  if (!accept(id)) fail();
}

TokenRange Cursor::group(NameId opener) {
  if (peek() != opener) {
    fail();
    return {};
  }
  const TokenRange inside{at_ + 1, tokens_.partner(at_)};
  step();
  return inside;
}

TokenRange Cursor::template_arguments() {
  expect("<"_w);
  const TokenIndex begin = at_;
  for (size_t depth = 1; !at_end() && peek() != ";"_w && depth <= kMaxNesting; step()) {
    if (peek() == "operator"_w) {
      move_to(tokens_.operator_name(at_).second - 1);
    } else if (opens_arguments()) {
      ++depth;
    } else if (peek() == ">"_w && --depth == 0) {
      return {begin, at_++};
    }
  }
  fail();
  return {};
}

Traits Cursor::attributes() {
  Traits traits = 0;
  for (;;) {
    const bool standard = peek() == "["_w && peek(1) == "["_w;
    if (!standard && !(is_attribute_keyword(peek()) && peek(1) == "("_w)) return traits;
    const NameId keyword = peek();
    if (!standard) step();
    if (keyword == "alignas"_w) {
      traits |= trait::kCodeAttribute;
    } else if (peek(1) == peek()) {
      for (TokenIndex i = at_ + 2; i < tokens_.partner(at_ + 1); i = tokens_.skip(i)) {
        if (tokens_[i] >= "void"_w) traits |= meaning_of_attribute(tokens_.text(i));
      }
    } else {
      // An `asm` label gives the function another symbol, which may be the one that other code calls.
      traits |= trait::kCodeAttribute | trait::kUnknownAttribute | (keyword >= "asm"_w ? trait::kRetained : 0);
    }
    step();
  }
}

void Cursor::skip_constraints() {
  do {
    if (accept("requires"_w)) {
      if (peek() == "("_w) step();
      group("{"_w);
    } else if (is_identifier(peek()) || peek() == "::"_w) {
      const bool builtin_trait = peek(1) == "("_w && tokens_.text(at_).starts_with("__");
      name();
      if (builtin_trait) step();
    } else {
      step();
    }
  } while (accept("&&"_w) || accept("||"_w));
}

DeclaredName Cursor::name() {
  DeclaredName name;
  if (accept("::"_w)) name.owner = kGlobalQualifier;
  for (;;) {
    accept("template"_w);
    name.token = at_;
    name.arguments = {};
    if (peek() == "operator"_w) {
      const auto [id, end] = tokens_.operator_name(at_);
      name.id = id;
      move_to(end);
      if (id == "operator"_w) {
        while (!at_end() && peek() != "("_w && peek() != ";"_w) step_balanced();
      }
    } else if (accept("~"_w)) {
      name.id = "~"_w;
      step();
    } else if (is_identifier(peek())) {
      name.id = peek();
      step();
    } else {
      fail();
      return name;
    }
    if (peek() == "<"_w) name.arguments = template_arguments();
    if (peek() != "::"_w || peek(1) == "*"_w) return name;
    name.owner = name.id;
    name.qualifiers.push_back(name.id);
    step();
  }
}

}  // namespace whittle::slice
