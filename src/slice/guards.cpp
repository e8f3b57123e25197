#include "slice/guards.hpp"

#include <algorithm>

namespace whittle::slice {
namespace {

using ClassAliases = std::unordered_map<NameId, NameId>;

/// `const ns::X<arguments>&`, with X known to be a class: an alias could stand for any type.
struct ClassUse {
  NameId name = kNoName;
  TokenRange arguments;
  TokenIndex end = kNoToken;
};

class GuardFinder {
 public:
  GuardFinder(const Tokens& tokens, const Unit& unit, const Declaration& declaration)
      : tokens_(tokens), unit_(unit), declaration_(declaration) {}

  NameId whole_class(TokenRange type) const {
    const ClassUse use = class_at(type);
    return use.end == type.end ? use.name : kNoName;
  }

  /// A specialization for `X<...>` or `X*` matches only where an X exists.
  void add_specialized_types(TokenRange arguments, const ClassAliases& aliases, std::vector<NameId>& guards,
                             size_t depth = 0) const {
    constexpr size_t kDeepest = 8;  // Each level reads its arguments again.
    for (const TokenRange argument : split_list(tokens_, unit_, arguments)) {
      ClassUse use = class_at(argument);
      if (use.name == kNoName) {
        use = class_at(argument, meaning::kOther);
        const auto alias = aliases.find(use.name);
        use = {alias == aliases.end() ? kNoName : alias->second, {}, use.end};
      }
      TokenIndex i = use.end;
      while (i < argument.end && (is_qualifier(tokens_[i]) || tokens_[i] == "*"_w || tokens_[i] == "&"_w)) ++i;
      if (use.name == kNoName || i != argument.end) continue;
      guards.push_back(use.name);
      if (depth < kDeepest) add_specialized_types(use.arguments, aliases, guards, depth + 1);
    }
  }

  /// A template parameter that only `X<...>` parameters spell is deduced from an X, or not at all.
  void add_deduced_types(std::vector<NameId>& guards) const {
    constexpr size_t kMostParameters = 32;  // Each reads the function's parameters again.
    if (declaration_.template_parameters.size() > kMostParameters) return;
    const std::vector<TokenRange> parameters = split_list(tokens_, unit_, declaration_.parameters);
    for (const TemplateParameter& deduced : declaration_.template_parameters) {
      if (deduced.name == kNoName || deduced.has_default) continue;
      if (const NameId source = only_source_of(deduced, parameters)) guards.push_back(source);
    }
  }

  /// The class X where every parameter is an X, apart from the `int` of a postfix operator.
  NameId only_operand_class() const {
    NameId name = kNoName;
    for (const TokenRange parameter : split_list(tokens_, unit_, declaration_.parameters)) {
      if (name != kNoName && is_postfix()) continue;
      const ClassUse use = class_at(parameter);
      if (use.name == kNoName || (name != kNoName && name != use.name)) return kNoName;
      name = use.name;
    }
    return name;
  }

  /// Adds the classes among a constructor's parameters. False where one may take an object of any other class.
  bool add_parameter_classes(NameId own_name, std::vector<NameId>& classes) const {
    const std::vector<TokenRange> parameters = split_list(tokens_, unit_, declaration_.parameters);
    for (const TokenRange parameter : parameters) {
      TokenIndex i = parameter.begin;
      while (is_qualifier(tokens_[i])) ++i;
      if (is_type_keyword(tokens_[i]) && tokens_[i] != "auto"_w) continue;
      const NameId name = tokens_[i] == own_name ? own_name : class_at(parameter).name;
      if (name == kNoName || tokens_[i + 1] == "::"_w) return false;
      classes.push_back(name);
    }
    return parameters.empty() == declaration_.parameters.empty() && !tokens_.spells(declaration_.parameters, "..."_w);
  }

  /// A member that is defined outside its class needs that class.
  void add_owner(const DeclaredName& name, std::vector<NameId>& guards) const {
    if (!name.owner_is_member && means_only(name.owner, meaning::kType)) guards.push_back(name.owner);
  }

 private:
  bool means_only(NameId name, uint8_t wanted) const {
    const bool is_parameter = std::ranges::any_of(declaration_.template_parameters,
                                                  [name](const TemplateParameter& p) { return p.name == name; });
    return is_identifier(name) && !is_parameter && (unit_.meanings[name] & ~meaning::kTemplate) == wanted;
  }

  bool is_postfix() const {
    const std::string_view name = unit_.names.spelling(declaration_.declarators[0].id);
    return name == "operator++" || name == "operator--";
  }

  /// From `{}` a pack is deduced as empty. Of the operators only assignments take braces.
  bool accepts_braces() const {
    const std::string_view name = unit_.names.spelling(declaration_.declarators[0].id);
    const bool compares = name == "operator==" || name == "operator!=" || name == "operator<=" || name == "operator>=";
    return !declaration_.has(trait::kOperator) || (name.ends_with('=') && !compares);
  }

  ClassUse class_at(TokenRange range, uint8_t wanted = meaning::kType) const {
    TokenIndex i = range.begin;
    while (i < range.end && is_qualifier(tokens_[i])) ++i;
    if (tokens_[i] == "::"_w) ++i;
    while (i < range.end && tokens_[i + 1] == "::"_w && means_only(tokens_[i], meaning::kNamespace)) i += 2;
    if (i >= range.end || !means_only(tokens_[i], wanted)) return {};
    ClassUse use{.name = tokens_[i], .arguments = {}, .end = i + 1};
    if (tokens_[use.end] == "<"_w) {
      use.end = skip_template_arguments(tokens_, unit_, {i + 1, range.end});
      if (use.end == kNoToken) return {};
      use.arguments = {i + 2, use.end - 1};
    }
    return tokens_[use.end] == "::"_w ? ClassUse{} : use;
  }

  /// Nothing is deduced from what stands before the `::` of `typename X<T>::type`. Returns that `::`, if it is here.
  TokenIndex qualifier_end(TokenRange range) const {
    if (tokens_[range.begin - 1] != "typename"_w || !is_identifier(tokens_[range.begin])) return kNoToken;
    const TokenIndex next = range.begin + 1;
    const TokenIndex end = tokens_[next] == "<"_w ? skip_template_arguments(tokens_, unit_, {next, range.end}) : next;
    return tokens_[end] == "::"_w ? end : kNoToken;
  }

  NameId only_source_of(const TemplateParameter& deduced, const std::vector<TokenRange>& parameters) const {
    NameId source = kNoName;
    bool needs_object = !deduced.is_pack || !accepts_braces();
    for (const TokenRange parameter : parameters) {
      const ClassUse use = class_at(parameter);
      for (TokenIndex i = parameter.begin; i < parameter.end; ++i) {
        if (const TokenIndex end = qualifier_end({i, parameter.end})) i = end;
        if (tokens_[i] != deduced.name) continue;
        if (!use.arguments.holds(i) || (source != kNoName && source != use.name)) return kNoName;
        source = use.name;
        // No temporary binds to `X<T...>&`.
        needs_object |= tokens_[use.end] == "&"_w && !is_qualifier(tokens_[parameter.begin]) &&
                        !tokens_.spells(parameter, "="_w) && !tokens_.spells({use.end, parameter.end}, "..."_w);
      }
    }
    return needs_object ? source : kNoName;
  }

  const Tokens& tokens_;
  const Unit& unit_;
  const Declaration& declaration_;
};

}  // namespace

std::vector<std::string> vector_type_names() {
  std::vector<std::string> names;
  for (const std::string_view element : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "longlong",
                                         "ulonglong", "float", "double"}) {
    for (const char width : {'1', '2', '3', '4'}) names.push_back(std::string(element) + width);
  }
  return names;
}

std::vector<std::pair<std::string, std::string>> vector_makers() {
  std::vector<std::pair<std::string, std::string>> makers;
  for (const std::string& type : vector_type_names()) makers.emplace_back("make_" + type, type);
  for (const char* function : {"atomicAdd", "atomicAdd_block", "atomicAdd_system"}) {
    for (const char* type : {"float2", "float4"}) makers.emplace_back(function, type);
  }
  return makers;
}

void GuardReader::note_aliases(const Declaration& declaration) {
  if (declaration.has(trait::kQualified) || declaration.form == Form::using_declaration ||
      declaration.form == Form::deduction_guide)
    return;
  for (const DeclaredName& name : declaration.declarators) {
    const bool is_alias = declaration.form == Form::alias && tokens_[name.token + 1] == "="_w;
    const NameId aliased =
        is_alias ? GuardFinder(tokens_, unit_, declaration).whole_class({name.token + 2, declaration.tokens.end - 1})
                 : kNoName;
    const bool is_first = (unit_.meanings[name.id] & meaning::kOther) == 0;
    NameId& known = aliases_[name.id];
    known = is_first || known == aliased ? aliased : kNoName;
  }
  for (const NameId name : declaration.enumerators) aliases_[name] = kNoName;
}

void GuardReader::note_class(const Declaration& declaration, const std::vector<Declaration>& members) {
  if (!declaration.type) return;
  const NameId name = declaration.type->id;
  std::vector<NameId> sources{name, "<conversion template>"_w};
  const auto is_predictable = [&](const Declaration& member) {
    if (member.form == Form::opaque || member.form == Form::using_declaration)
      return false;  // May inherit constructors.
    if (!member.has(trait::kSpecialMember) || member.has(trait::kExplicit)) return true;
    return !member.has(trait::kTemplate) && GuardFinder(tokens_, unit_, member).add_parameter_classes(name, sources);
  };
  const bool is_known = !declaration.has(trait::kTemplate | trait::kSpecialization) && !sources_.contains(name) &&
                        std::ranges::all_of(members, is_predictable);
  sources_[name] = is_known ? std::move(sources) : std::vector<NameId>();
}

Guards GuardReader::read(const Declaration& declaration) {
  note_aliases(declaration);
  Guards guards;
  if (declaration.declarators.size() + (declaration.type ? 1 : 0) != 1) return guards;
  const DeclaredName& name = declaration.type ? *declaration.type : declaration.declarators[0];
  const GuardFinder finder(tokens_, unit_, declaration);
  if (declaration.has(trait::kQualified)) {
    finder.add_owner(name, guards.names);
  } else if (declaration.has(trait::kSpecialization)) {
    if (declaration.form != Form::function) finder.add_specialized_types(name.arguments, aliases_, guards.names);
  } else if (declaration.form == Form::function && declaration.has(trait::kTemplate)) {
    finder.add_deduced_types(guards.names);
  } else if (declaration.form == Form::function && declaration.has(trait::kOperator) &&
             !declaration.has(trait::kInstantiation)) {
    // Such an operator is a candidate only where an operand is of a class, and that one must become an X.
    if (const auto sources = sources_.find(finder.only_operand_class());
        sources != sources_.end() && sources->first != kNoName) {
      guards = {sources->second, true};
    }
  }
  return guards;
}

}  // namespace whittle::slice
