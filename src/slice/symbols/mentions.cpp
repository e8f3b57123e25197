#include "slice/symbols/mentions.hpp"

#include <algorithm>

#include "slice/symbols/implied_names.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// The keywords of C++20 count as identifiers, but none of them can name a class or a namespace.
bool can_qualify(NameId word) { return is_identifier(word) && word > "co_return"_w; }

/// Attributes may stand between the key and the name. Nobody writes more than a few.
bool follows_class_key(const Tokens& tokens, TokenIndex name) {
  constexpr int kMostAttributes = 8;
  TokenIndex before = name - 1;
  for (int count = 0; count < kMostAttributes && (tokens[before] == ")"_w || tokens[before] == "]"_w); ++count) {
    before = tokens.partner(before) - 1;
    if (is_attribute_keyword(tokens[before])) --before;
  }
  return is_class_key(tokens[before]);
}

}  // namespace

void NameStack::push(NameId name) {
  if (name >= counts_.size()) counts_.resize(2 * size_t{name} + 1);
  ++counts_[name];
  stack_.push_back(name);
}

void NameStack::restore(size_t mark) {
  for (; stack_.size() > mark; stack_.pop_back()) --counts_[stack_.back()];
}

std::vector<Mention> MentionList::finish(bool scope_is_unknown) && {
  const auto deduplicate = [](auto& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
  };
  constexpr size_t kMostNominated = 4;  // Each multiplies the mentions.
  deduplicate(mentions);
  deduplicate(nominated);
  if (scope_is_unknown || nominated.size() > kMostNominated) nominated = {Mention::kAnywhere};
  const size_t count = mentions.size();
  for (const NameId space : nominated) {
    for (size_t i = 0; i < count; ++i) {
      const Mention plain = mentions[i];
      if (plain.qualifier == kNoName && plain.has(Mention::kLookup))
        mentions.push_back(Mention::of(plain.name, plain.use, space));
    }
  }
  return std::move(mentions);
}

void MentionReader::note_parameters(const Declaration& declaration) {
  parameter_names_.clear();
  // `T x(a * b);` may define a variable, and then it does use b.
  if (declaration.form != Form::function || declaration.has(trait::kMaybeVariable)) return;
  for (const TokenRange parameter : split_list(tokens_, unit_, declaration.parameters)) {
    if (const TokenIndex name = parameter_name(tokens_, unit_, parameter)) parameter_names_.push_back(name);
  }
}

void MentionReader::read_outline(TokenRange range, TokenIndex declarator, MentionList& list) {
  read_pragmas(range, list);
  in_using_declaration_ = false;
  body_redeclares_ = tokens_.spells(range, "{"_w);  // The braces may be a lambda's.
  declarator_ = declarator;
  for (TokenIndex i = range.begin; i < range.end; ++i) {
    if (std::ranges::binary_search(parameter_names_, i)) continue;
    if (i != declarator || tokens_[i] == "operator"_w) i = read_token(i, false, list);
  }
}

void MentionReader::read_body(const Declaration& function, MentionList& list) {
  const TokenRange body = function.function_body;
  read_pragmas({body.begin, body.end + 1}, list);
  // These can bring a hidden name back, as `using std::swap` does in a member that is called swap.
  body_redeclares_ = false;
  bool is_in_class_head = false;
  for (TokenIndex i = body.begin; i < body.end; ++i) {
    const bool is_alias = tokens_[i + 2] == "="_w || tokens_[i + 1] == "namespace"_w;
    body_redeclares_ |= (tokens_[i] == "using"_w && !is_alias) || tokens_[i] == "extern"_w || tokens_[i] == "friend"_w;
    // So can the list of a local class's bases, where lookup passes over variables and functions.
    is_in_class_head = is_class_key(tokens_[i]) || (is_in_class_head && tokens_[i] != ";"_w && tokens_[i] != "{"_w);
    body_redeclares_ |= tokens_[i] == ":"_w && is_in_class_head;
  }
  const size_t outermost = locals_.mark();
  for (const TokenIndex name : parameter_names_) locals_.push(tokens_[name]);
  // A local in parentheses, as in `for (int i...)`, has a scope that no brace shows, so it hides nothing here.
  std::vector<std::pair<NameId, size_t>> groups{{"{"_w, outermost}};
  for (TokenIndex i = body.begin; i < body.end; ++i) {
    if (opens_group(tokens_[i])) {
      groups.emplace_back(tokens_[i], locals_.mark());
    } else if (closes_group(tokens_[i]) && groups.size() > 1) {
      locals_.restore(groups.back().second);
      groups.pop_back();
    } else if (groups.back().first == "{"_w && declares_local(i)) {
      locals_.push(tokens_[i]);
    }
    i = read_token(i, true, list);
  }
  locals_.restore(outermost);
}

/// This knows only the sure case: a statement that starts with a type of one word, followed by a name.
bool MentionReader::declares_local(TokenIndex i) const {
  const NameId next = tokens_[i + 1];
  if (!is_identifier(tokens_[i]) || (next != "="_w && next != ";"_w)) return false;
  TokenIndex type = i - 1;
  const bool is_users_word = can_qualify(tokens_[type]) && !tokens_.text(type).starts_with("__");
  if (!is_type_keyword(tokens_[type]) && !is_users_word) return false;
  while (is_type_keyword(tokens_[type - 1]) || is_specifier(tokens_[type - 1])) --type;
  const NameId previous = tokens_[type - 1];
  return previous == ";"_w || previous == "{"_w || previous == "}"_w;
}

TokenIndex MentionReader::end_of_arguments(TokenIndex opening) const {
  const TokenIndex end = skip_template_arguments(tokens_, unit_, {opening, template_header_end_});
  return (end == kNoToken ? template_header_end_ : end) - 1;
}

TokenIndex MentionReader::read_token(TokenIndex i, bool in_body, MentionList& list) {
  const NameId word = tokens_[i];
  add_implied_names(tokens_, i, unit_, list.mentions);
  if (i < template_header_end_ && i > nested_list_end_) {
    if (word == "("_w) nested_list_end_ = tokens_.partner(i);
    if (is_identifier(word) && tokens_[i + 1] == "<"_w) nested_list_end_ = end_of_arguments(i + 1);
  }
  switch (word) {
    case "operator"_w:
      return read_operator_name(i, in_body, list);
    case "using"_w:
      in_using_declaration_ = tokens_[i + 2] == "::"_w || tokens_[i + 1] == "::"_w;
      break;
    case ";"_w:
      in_using_declaration_ = false;
      break;
    case "template"_w:
      if (tokens_[i + 1] == "<"_w && i > template_header_end_)
        template_header_end_ = skip_template_arguments(tokens_, unit_, {i + 1, tokens_.end()});
      break;
    case "virtual"_w:
      note_virtual_function(i);
      break;
    case "namespace"_w:
      read_namespace_statement(i, list);
      break;
    default:
      if (!is_identifier(word)) break;
      read_template_template_parameter(i, list);
      read_name(i, word, i + 1, in_body, list);
  }
  return i;
}

/// Notes where a template template parameter is declared, and where it is used to deduce arguments, as in `C(1)`.
/// It works from the tokens, because the parser does not read the template parameters of lambdas.
void MentionReader::read_template_template_parameter(TokenIndex i, MentionList& list) {
  const NameId previous = tokens_[i - 1];
  const NameId next = tokens_[i + 1];
  const auto starts_item = [](NameId word) { return word == "<"_w || word == ","_w; };
  const bool ends_item = next == ">"_w || next == ","_w;
  const TokenIndex key = previous == "..."_w ? i - 2 : i - 1;
  if ((tokens_[key] == "class"_w || tokens_[key] == "typename"_w) && (ends_item || next == "="_w)) {
    if (!starts_item(tokens_[key - 1])) around_.template_template_parameters.push(tokens_[i]);
    return;
  }
  if (!around_.template_template_parameters.holds(tokens_[i]) || next == "<"_w) return;
  // `Apply<C>` and `sizeof...(C)` deduce nothing, but `template <C>` declares a value whose type is deduced.
  if (previous == "("_w && tokens_[i - 2] == "..."_w && tokens_[i - 3] == "sizeof"_w) return;
  const bool is_passed_on = (starts_item(previous) || previous == "="_w) && (ends_item || next == "..."_w);
  const bool starts_parameter = starts_item(previous) && i < template_header_end_ && i > nested_list_end_;
  if (!is_passed_on || starts_parameter) list.mentions.push_back(Mention::of(Mention::kAnyTemplate, Mention::kBare));
}

TokenIndex MentionReader::read_operator_name(TokenIndex i, bool in_body, MentionList& list) {
  const auto [name, end] = tokens_.operator_name(i);
  if (name != "operator"_w) {
    if (i != declarator_ || tokens_[end] == "<"_w) read_name(i, name, end, in_body, list);
    // A defaulted comparison applies operators to the members of its class.
    if (name >= "operator<"_w && name <= "operator!="_w && end == i + 2 && tokens_[end] == "("_w) {
      TokenIndex tail = tokens_.skip(end);
      for (bool is_constrained = false; tail < tokens_.end(); tail = tokens_.skip(tail)) {
        const NameId word = tokens_[tail];
        if (word == ";"_w || word == "operator"_w || (word == "{"_w && !is_constrained)) break;
        is_constrained |= word == "requires"_w;
      }
      if (tokens_[tail - 1] == "default"_w) add_implied_names(tokens_, i + 1, unit_, list.mentions);
    }
    return end - 1;
  }
  // The type in `x.operator T()` is sought in the class of x.
  conversion_ = {end, end};
  while (conversion_.end < tokens_.end() && tokens_[conversion_.end] != ";"_w && tokens_[conversion_.end] != "{"_w &&
         tokens_[conversion_.end] != "operator"_w) {
    ++conversion_.end;
  }
  return i;
}

/// The members of a local class are not parsed, so any name in the rest of the declaration may be the function's.
void MentionReader::note_virtual_function(TokenIndex keyword) {
  const auto ends_head = [](NameId word) { return word == ";"_w || word == "}"_w || word == "virtual"_w; };
  for (TokenIndex i = keyword + 1; i < tokens_.end() && !ends_head(tokens_[i]); ++i) {
    if (tokens_[i] == "{"_w) i = tokens_.partner(i);  // The return type may hold a lambda or a requires-expression.
    const NameId name = tokens_[i] == "operator"_w ? tokens_.operator_name(i).first : tokens_[i];
    unit_.meanings[name] |= meaning::kVirtual;
  }
}

void MentionReader::read_namespace_statement(TokenIndex i, MentionList& list) {
  TokenIndex last = i + 1;
  while (is_identifier(tokens_[last + 1]) || tokens_[last + 1] == "::"_w || tokens_[last + 1] == "="_w) ++last;
  if (tokens_[i - 1] == "using"_w) {
    list.nominated.push_back(tokens_[last]);
  } else if (tokens_[i + 2] == "="_w) {
    unit_.links.push_back({.alias = tokens_[i + 1], .target = tokens_[last]});
  }
}

void MentionReader::read_pragmas(TokenRange range, MentionList& list) const {
  if (range.empty()) return;
  for (const Pragma& pragma : tokens_.pragmas_before(range.begin, range.end - 1)) {
    if (pragma.kind == PragmaKind::lasting) continue;
    constexpr uint32_t kSought = Mention::kLookup | Mention::kMember;
    for (const NameId name : pragma.arguments)
      list.mentions.push_back(Mention::of(name, kSought | Mention::kBare, Mention::kAnywhere));
    for (const NameId name : pragma.operators) list.mentions.push_back(Mention::of(name, kSought, Mention::kAnywhere));
  }
}

bool MentionReader::follows_member_access(TokenIndex i) const {
  // After anything but a name or `this`, an arrow may start a trailing return type.
  if (tokens_[i] != "->"_w) return tokens_[i] == "."_w;
  return tokens_[i - 1] == "this"_w || (is_identifier(tokens_[i - 1]) && !tokens_.text(i - 1).starts_with("__"));
}

bool MentionReader::is_hidden(TokenIndex i, bool in_body) const {
  const NameId name = tokens_[i];
  if (around_.template_parameters.holds(name)) return true;
  // Before `::` and after `struct`, lookup passes over variables and functions.
  if (!in_body || body_redeclares_ || tokens_[i + 1] == "::"_w || follows_class_key(tokens_, i)) return false;
  return (locals_.holds(name) || around_.members.holds(name)) && !may_declare_function(i);
}

/// `T name(...);`, `T (name)(...);` and `Function name;` may declare the function of that name in the namespace.
bool MentionReader::may_declare_function(TokenIndex i) const {
  const auto after_attributes = [this](TokenIndex at) {
    while (tokens_[at] == "["_w && tokens_[at + 1] == "["_w) at = tokens_.skip(at);
    return at;
  };
  TokenIndex before = i - 1;
  TokenIndex after = after_attributes(i + 1);
  bool has_parameters = false;
  for (;; --before, ++after) {
    has_parameters |= tokens_[after] == "("_w;
    if (tokens_[before] != "("_w) break;
    if (tokens_[after] == "("_w) after = tokens_.skip(after);
    const bool is_enclosed = tokens_[after] == ")"_w || tokens_[after] == "noexcept"_w || tokens_[after] == "throw"_w;
    if (!is_enclosed) return false;
    after = tokens_.partner(before);
  }
  const NameId previous = tokens_[before];
  const bool follows_type_name = is_identifier(previous) || previous == ">"_w || previous == ")"_w || previous == "]"_w;
  if (has_parameters) {
    return follows_type_name || is_type_keyword(previous) || is_specifier(previous) || previous == "*"_w ||
           previous == "&"_w || previous == "&&"_w || previous == ","_w;
  }
  // `call(argument);` is far too common to count unless the word before the parentheses may be an alias.
  if (before != i - 1 && (!is_identifier(previous) || (unit_.meanings[previous] & meaning::kAlias) == 0)) return false;
  const NameId next = tokens_[after];
  return follows_type_name && (next == ";"_w || next == ","_w || is_attribute_keyword(next));
}

bool MentionReader::may_be_member(TokenIndex i, TokenIndex previous) const {
  if (conversion_.holds(i) || tokens_[i] == "operator"_w) return true;
  if (tokens_[previous] != "::"_w) {
    const NameId before = tokens_[previous];
    return before == "."_w || before == "->"_w || before == "~"_w || around_.unseen_classes != 0 ||
           around_.class_contents.holds(tokens_[i]);
  }
  // It is no member in `::a::b::name` with two namespaces. Anything shorter could start at a class that has a
  // namespace's name.
  constexpr size_t kLongestPath = 16;
  size_t namespaces = 0;
  for (; tokens_[previous] == "::"_w && unit_.means_only(tokens_[previous - 1], meaning::kNamespace); previous -= 2) {
    if (++namespaces == kLongestPath) return true;
  }
  if (namespaces < 2 || tokens_[previous] != "::"_w) return true;
  const NameId owner = tokens_[previous - 1];
  return can_qualify(owner) || owner == ">"_w ||
         (owner == ")"_w && tokens_[tokens_.partner(previous - 1) - 1] == "decltype"_w);
}

/// `X x(1);` deduces the arguments of X from its constructors, and so may whoever is given X as a template argument.
/// An operator that is called by its name takes operands of any type.
bool MentionReader::is_bare(TokenIndex i, TokenIndex previous) const {
  if (tokens_[i] == "operator"_w) return true;
  const bool is_used_name = in_using_declaration_ && tokens_[i + 1] == ";"_w;
  if (tokens_[i + 1] == "<"_w || is_used_name || is_class_key(tokens_[previous])) return false;
  // Directly inside X, the bare name is the class itself, unless it is a template argument.
  const bool may_be_argument =
      (tokens_[previous] == "<"_w || tokens_[previous] == ","_w || tokens_[previous] == "="_w) &&
      (tokens_[i + 1] == ">"_w || tokens_[i + 1] == ","_w);
  return tokens_[i] != around_.innermost_class || tokens_[previous] == "::"_w || may_be_argument || body_redeclares_;
}

/// Tells whether the name stands as in `struct X*`, which may declare it. `struct X;` and `class T` are other things.
bool MentionReader::is_elaborated(TokenIndex i) const {
  TokenIndex key = i - 1;
  while (tokens_[key] == "]"_w || (tokens_[key] == ")"_w && is_attribute_keyword(tokens_[tokens_.partner(key) - 1])))
    key = tokens_.partner(key) - (tokens_[key] == ")"_w ? 2 : 1);
  const NameId next = tokens_[i + 1];
  if (!is_class_key(tokens_[key]) || next == "::"_w || next == "<"_w) return false;
  const NameId before = tokens_[key - 1];
  if (next == ";"_w)
    return before != "friend"_w && before != ";"_w && before != "{"_w && before != "}"_w && before != ">"_w;
  const bool is_parameter = i < template_header_end_ && i > nested_list_end_ && tokens_[key] == "class"_w &&
                            before != "="_w && (next == ","_w || next == ">"_w || next == "="_w);
  return !is_parameter;
}

NameId MentionReader::qualifier_before(TokenIndex colons) {
  // After `X<T>` the name is a member, but `a > ::name` and `(T) ::name` look the same.
  const NameId owner = tokens_[colons - 1];
  if (!can_qualify(owner) && !unit_.means_only(owner, meaning::kNamespace)) return kGlobalQualifier;
  const auto is_namespace = [this](NameId name) {
    return is_identifier(name) && (unit_.meanings[name] & meaning::kNamespace) != 0;
  };
  if (!is_namespace(owner) || tokens_[colons - 2] != "::"_w || !is_namespace(tokens_[colons - 3])) return owner;
  return unit_.intern(concat(tokens_.text(colons - 3), "::", tokens_.text(colons - 1)));
}

void MentionReader::read_name(TokenIndex i, NameId name, TokenIndex next, bool in_body, MentionList& list) {
  const TokenIndex previous = tokens_[i - 1] == "template"_w && i > Tokens::first() + 1 ? i - 2 : i - 1;
  const NameId follower = tokens_[next];
  uint32_t use = Mention::kLookup;
  NameId qualifier = kNoName;
  if (tokens_[previous] == "::"_w) {
    qualifier = qualifier_before(previous);
  } else if (follows_member_access(previous)) {
    // In `x.name<T>::f` and `x.name::f`, the name is also sought around the expression.
    if (follower != "<"_w && follower != "::"_w) use = 0;
  } else if (is_hidden(i, in_body)) {
    use = 0;
  } else if (follower == "("_w || follower == "<"_w) {
    use |= Mention::kByArguments;
  }
  if (use != 0 && !in_body && is_elaborated(i)) list.elaborated.push_back(name);
  if (may_be_member(i, previous)) use |= Mention::kMember;
  if (use == 0) return;
  if (is_bare(i, previous)) use |= Mention::kBare;
  list.mentions.push_back(Mention::of(name, use, qualifier));
}

}  // namespace whittle::slice
