#include "slice/syntax/opaque.hpp"

namespace whittle::slice {

Declaration opaque_declaration(const Tokens& tokens, TokenRange range) {
  TokenIndex i = range.begin;
  while (i < range.end) {
    const NameId word = tokens[i];
    i = tokens.skip(i);
    const NameId next = tokens[i];
    if (word == ";"_w) break;
    if (word == "{"_w && (next == "namespace"_w || next == "template"_w || next == "using"_w || next == "extern"_w ||
                          (next == "inline"_w && tokens[i + 1] == "namespace"_w))) {
      break;
    }
  }
  Declaration declaration;
  declaration.tokens = {range.begin, i};
  // It may be a template, or the explicit instantiation of a class.
  for (i = range.begin; i < declaration.tokens.end; ++i) {
    if (tokens[i] == "template"_w || tokens[i] == "auto"_w) declaration.traits |= trait::kTemplated;
    const bool starts_declaration = i == range.begin || tokens[i - 1] == "}"_w;
    if (tokens[i] == "template"_w && tokens[i + 1] != "<"_w && starts_declaration)
      declaration.traits |= trait::kNeedsAllMembers;
  }
  return declaration;
}

std::vector<NameId> possibly_declared_names(const Tokens& tokens, TokenRange stretch) {
  std::vector<NameId> names;
  for (TokenIndex i = stretch.begin; i < stretch.end; ++i) {
    const NameId previous = tokens[i - 1];
    const NameId next = tokens[i + 1];
    if (tokens[i] == "{"_w || (tokens[i] == "("_w && is_attribute_keyword(previous))) {
      i = tokens.partner(i);
    } else if (tokens[i] == "operator"_w) {
      names.push_back(tokens.operator_name(i).first);
    } else if (is_identifier(tokens[i]) && previous != "<"_w && previous != "="_w && previous != "typename"_w) {
      // A member that is defined outside its class is reached through the name of the class.
      const bool is_type_of_next = is_identifier(next) && !is_class_key(previous);
      if (!is_type_of_next && next != ">"_w && next != "*"_w && next != "&"_w) names.push_back(tokens[i]);
    }
  }
  return names;
}

}  // namespace whittle::slice
