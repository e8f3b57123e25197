#include "slice/symbols/related_classes.hpp"

#include <algorithm>

#include "slice/syntax/opaque.hpp"

namespace whittle::slice {
namespace {

/// Reach reads a piece's list again for each class in it. A shorter list only keeps more.
constexpr size_t kMostClasses = 16;

/// Returns the position of X in `const ::a::X<T>`.
TokenIndex skip_qualifiers(const Tokens& tokens, TokenRange type) {
  TokenIndex i = type.begin;
  while (i < type.end && (is_qualifier(tokens[i]) || tokens[i] == "::"_w || tokens[i + 1] == "::"_w)) ++i;
  return i;
}

}  // namespace

std::vector<std::string> predeclared_class_names() {
  std::vector<std::string> names{"__int128_t", "__uint128_t"};
  for (const std::string_view element : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "longlong",
                                         "ulonglong", "float", "double"}) {
    for (const char* width : {"1", "2", "3", "4", "4_16a", "4_32a"}) names.push_back(std::string(element) + width);
  }
  return names;
}

NameId aliased_template(const Tokens& tokens, const Declaration& alias) {
  if (alias.form != Form::alias || !alias.has(trait::kTemplate)) return kNoName;
  // The last arguments are those of the aliased template, as in `a::B<int>::template C<T>`.
  NameId name = kNoName;
  for (TokenIndex i = alias.specifiers, depth = 0; i < alias.tokens.end; i = tokens.skip(i)) {
    if (tokens[i] == "<"_w && depth++ == 0) name = tokens[i - 1];
    if (tokens[i] == ">"_w && depth > 0) --depth;
    if (tokens[i] == "::"_w && depth == 0) name = kNoName;
  }
  return name;
}

ParameterClasses parameter_classes(const Tokens& tokens, const SourceText& source, const Declaration& function) {
  // Each template parameter reads the function's parameters again.
  const auto own =
      std::span(function.template_parameters).first(std::min(function.template_parameters.size(), kMostClasses));
  ParameterClasses classes;
  for (const TokenRange parameter : split_list(tokens, source, function.parameters)) {
    TokenIndex i = skip_qualifiers(tokens, parameter);
    if (!is_identifier(tokens[i]) || (source.meanings[tokens[i]] & meaning::kType) == 0) continue;
    const bool has_arguments = tokens[i + 1] == "<"_w;
    const bool is_deduced = has_arguments && std::ranges::any_of(own, [&](const TemplateParameter& one) {
                              return tokens.spells({i, parameter.end}, one.name);
                            });
    const bool is_optional = tokens.spells(parameter, "="_w) || tokens[parameter.end - 2] == "..."_w;
    if (has_arguments && !is_deduced) {
      for (; i < parameter.end; ++i) {
        if (is_identifier(tokens[i]) && tokens[i + 1] == "<"_w) classes.converted_to.push_back(tokens[i]);
      }
    } else if ((is_deduced || function.has(trait::kOperator)) && !is_optional &&
               classes.operands.size() < kMostClasses) {
      classes.operands.push_back(tokens[i]);
    }
  }
  return classes;
}

std::vector<NameId> specialized_templates(const Tokens& tokens, const SourceText& source, const Declaration& partial) {
  const DeclaredName* const name = partial.sole_name();
  std::vector<NameId> templates;
  for (const TokenRange argument : split_list(tokens, source, name == nullptr ? TokenRange() : name->arguments)) {
    const TokenIndex i = skip_qualifiers(tokens, argument);
    const bool is_class = (source.meanings[tokens[i]] & (meaning::kType | meaning::kAlias)) == meaning::kType;
    if (is_class && tokens[i + 1] == "<"_w && templates.size() < kMostClasses) templates.push_back(tokens[i]);
  }
  return templates;
}

/// Returns no name unless the type at the start of `range` is surely that class. An alias could stand for any type, a
/// member of a class may be an alias, and a template parameter may have any name.
RelatedClassReader::ClassUse RelatedClassReader::class_at(TokenRange range, const Declaration& declaration) const {
  const auto is_outer_name = [&](TokenIndex i) {
    const TokenRange header{declaration.tokens.begin, declaration.specifiers};
    tokens_.charge(header.end - header.begin);
    return !tokens_.spells(header, tokens_[i]);
  };
  TokenIndex i = range.begin;
  while (i < range.end && is_qualifier(tokens_[i])) ++i;
  if (tokens_[i] == "::"_w) ++i;
  while (i < range.end && tokens_[i + 1] == "::"_w && source_.means_only(tokens_[i], meaning::kNamespace) &&
         is_outer_name(i))
    i += 2;
  if (i >= range.end) return {};
  ClassUse use{.name = tokens_[i], .arguments = {}, .end = i + 1};
  const auto alias = source_.means_only(use.name, meaning::kOther) ? aliases_.find(use.name) : aliases_.end();
  if (alias == aliases_.end() && !source_.means_only(use.name, meaning::kType)) return {};
  if (!is_outer_name(i)) return {};
  if (tokens_[use.end] == "<"_w) {
    use.end = skip_template_arguments(tokens_, source_, {i + 1, range.end});
    if (use.end == kNoToken) return {};
    use.arguments = {i + 2, use.end - 1};
  }
  // An alias template need not use its arguments.
  if (alias != aliases_.end()) use = {.name = alias->second, .arguments = {}, .end = use.end};
  return tokens_[use.end] == "::"_w ? ClassUse{} : use;
}

void RelatedClassReader::add_specialized_classes(TokenRange arguments, const Declaration& declaration, size_t depth,
                                                 std::vector<NameId>& classes) const {
  constexpr size_t kDeepest = 8;  // Each level reads its arguments again.
  for (const TokenRange argument : split_list(tokens_, source_, arguments)) {
    const ClassUse use = class_at(argument, declaration);
    TokenIndex i = use.end;
    while (i < argument.end && (is_qualifier(tokens_[i]) || tokens_[i] == "*"_w || tokens_[i] == "&"_w)) ++i;
    // What goes on after the class is something else, such as a pack, which may be empty.
    if (use.name == kNoName || i != argument.end) continue;
    classes.push_back(use.name);
    if (depth < kDeepest) add_specialized_classes(use.arguments, declaration, depth + 1, classes);
  }
}

/// Without an operand of a class, C++ considers an operator only if it has a parameter of an enumeration.
bool RelatedClassReader::takes_only_classes(const Declaration& function) const {
  constexpr Traits kOtherKinds = trait::kQualified | trait::kSpecialization | trait::kInstantiation;
  if (function.form != Form::function || function.has(kOtherKinds) || !is_operator_function(function.declarators[0].id))
    return false;
  const std::vector<TokenRange> parameters = split_list(tokens_, source_, function.parameters);
  if (parameters.empty()) return false;
  return std::ranges::all_of(parameters, [&](TokenRange parameter) {
    TokenIndex i = parameter.begin;
    while (is_qualifier(tokens_[i])) ++i;
    if (is_type_keyword(tokens_[i])) return !tokens_.spells(parameter, "auto"_w);
    const NameId name = class_at(parameter, function).name;
    return name != kNoName && (source_.meanings[name] & meaning::kEnumeration) == 0;
  });
}

void RelatedClassReader::note_aliases(const Declaration& declaration) {
  if (declaration.form == Form::opaque) {
    for (TokenIndex i = declaration.tokens.begin; i < declaration.tokens.end; ++i) aliases_[tokens_[i]] = kNoName;
  }
  if (declaration.has(trait::kQualified) || declaration.form == Form::using_declaration ||
      declaration.form == Form::deduction_guide)
    return;
  for (const DeclaredName& name : declaration.declarators) {
    NameId aliased = kNoName;
    if (declaration.form == Form::alias && tokens_[name.token + 1] == "="_w) {
      const ClassUse use = class_at({name.token + 2, declaration.tokens.end - 1}, declaration);
      if (use.end == declaration.tokens.end - 1) aliased = use.name;
    }
    const bool is_first = (source_.meanings[name.id] & meaning::kOther) == 0;
    NameId& known = aliases_[name.id];
    known = is_first || known == aliased ? aliased : kNoName;
  }
  for (const NameId name : declaration.enumerators) aliases_[name] = kNoName;
}

RelatedClassReader::Result RelatedClassReader::read(const Declaration& declaration) {
  note_aliases(declaration);
  if (declaration.form == Form::opaque) return {.classes = possibly_declared_names(tokens_, declaration.tokens)};
  Result result;
  const DeclaredName* const name = declaration.sole_name();
  if (name == nullptr || declaration.form == Form::using_declaration) return result;
  if (takes_only_classes(declaration)) result.traits = trait::kTakesOnlyClasses;
  for (const NameId qualifier : name->qualifiers) {
    if (!source_.means_only(qualifier, meaning::kNamespace)) result.classes.push_back(qualifier);
  }
  if (!result.classes.empty()) {
    // In `A::B::f`, B may be an alias of any class. In `struct A::B {}`, NVRTC lets B belong to a base of A.
    const bool is_known = result.classes.size() == 1 && source_.means_only(result.classes[0], meaning::kType) &&
                          declaration.form != Form::type;
    result.traits = trait::kOutsideClass | (is_known ? trait::kKnownOwner : 0);
  } else if (declaration.has(trait::kSpecialization) && declaration.form != Form::function) {
    add_specialized_classes(name->arguments, declaration, 0, result.classes);
    result.classes.resize(std::min(result.classes.size(), kMostClasses));
  }
  return result;
}

}  // namespace whittle::slice
