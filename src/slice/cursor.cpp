#include "slice/cursor.hpp"

namespace whittle::slice {
namespace {

Traits meaning_of_attribute(std::string_view word) {
  if (word.size() > 4 && word.starts_with("__") && word.ends_with("__")) word = word.substr(2, word.size() - 4);
  if (word == "global" || word == "tile_global") return trait::kKernel;
  if (word == "device" || word == "constant" || word == "shared" || word == "managed") return trait::kDevice;
  if (word == "host") return trait::kHost;
  if (word == "always_inline") return trait::kInline;
  if (word == "noinline") return trait::kNoInline;
  const bool retained = word == "used" || word == "retain" || word == "alias" || word == "constructor" ||
                        word == "destructor" || word == "section";
  return retained ? trait::kRetained : 0;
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

void Cursor::step() { move_to(tokens_.skip(at_)); }

bool Cursor::opens_arguments() const {
  if (peek() != "<"_w) return false;
  const NameId previous = tokens_[at_ - 1];
  if (!is_identifier(previous)) return takes_template_arguments(previous);
  return guess_ == AngleGuess::every_name || (unit_.meanings[previous] & meaning::kTemplate) != 0 ||
         is_builtin_template(previous) || tokens_[at_ - 2] == "template"_w;
}

void Cursor::step_balanced() {
  if (opens_arguments()) {
    template_arguments();
  } else {
    step();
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
    if (peek() == "operator"_w)
      move_to(tokens_.operator_name(at_).second - 1);
    else if (opens_arguments())
      ++depth;
    else if (peek() == ">"_w && --depth == 0)
      return {begin, at_++};
  }
  fail();
  return {};
}

Traits Cursor::attributes() {
  Traits traits = 0;
  for (;;) {
    const bool standard = peek() == "["_w && peek(1) == "["_w;
    if (!standard && !(is_attribute_keyword(peek()) && peek(1) == "("_w)) return traits;
    if (!standard) step();
    if (peek(1) == peek()) {
      for (TokenIndex i = at_ + 2; i < tokens_.partner(at_ + 1); i = tokens_.skip(i)) {
        if (is_identifier(tokens_[i])) traits |= meaning_of_attribute(tokens_.text(i));
      }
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
  } while (accept("&&"_w) || accept("||"_w) || accept("and"_w) || accept("or"_w));
}

DeclaredName Cursor::name() {
  DeclaredName name;
  if (accept("::"_w)) name.owner = Mention::kGlobal;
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
    name.owner_is_member =
        is_identifier(name.owner) && (unit_.meanings[name.owner] & ~meaning::kTemplate) != meaning::kNamespace;
    name.owner = name.id;
    step();
  }
}

}  // namespace whittle::slice
