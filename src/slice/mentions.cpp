#include "slice/mentions.hpp"

#include <algorithm>
#include <unordered_set>

#include "slice/cursor.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

constexpr uint32_t kFullLookup = Mention::kLookup | Mention::kEveryOverload;

Mention mention(NameId name, NameId qualifier, uint32_t use) {
  return {.name = name, .qualifier = qualifier & 0x7ffffffU, .use = use & 0x1fU};
}

}  // namespace

void HiddenNames::hide(NameId name) {
  if (name >= counts_.size()) counts_.resize(2 * size_t{name} + 1);
  ++counts_[name];
  stack_.push_back(name);
}

void HiddenNames::restore(size_t mark) {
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
  // After `using n::f;` in a block, f<int> means n's overloads too.
  std::unordered_set<NameId> explicitly_used;
  for (const Mention one : mentions) {
    if (one.qualifier == kNoName && (one.use & Mention::kEveryOverload) != 0) explicitly_used.insert(one.name);
  }
  for (Mention& one : mentions) {
    if (one.qualifier != kNoName && explicitly_used.contains(one.name))
      one = mention(one.name, one.qualifier, one.use | kFullLookup);
  }
  if (scope_is_unknown || nominated.size() > kMostNominated) nominated = {Mention::kAnywhere};
  const size_t count = mentions.size();
  for (const NameId space : nominated) {
    for (size_t i = 0; i < count; ++i) {
      const Mention plain = mentions[i];
      if (plain.qualifier == kNoName && plain.is_looked_up()) mentions.push_back(mention(plain.name, space, plain.use));
    }
    // "operator" stands for all operators. Those of an unknown scope come with the declarations kept from it.
    if (!scope_is_unknown) mentions.push_back(mention("operator"_w, space, Mention::kLookup));
  }
  return std::move(mentions);
}

void MentionReader::note_parameters(const Declaration& declaration) {
  parameter_names_.clear();
  if (!declaration.has(trait::kBody)) return;  // Otherwise `T x(a * b)` may be a variable.
  for (const TokenRange parameter : split_list(tokens_, unit_, declaration.parameters)) {
    if (const TokenIndex name = parameter_name(tokens_, unit_, parameter)) parameter_names_.push_back(name);
  }
}

void MentionReader::read_outline(TokenRange range, TokenIndex declarator, MentionList& list) {
  read_pragmas(range, list);
  in_using_ = false;
  declared_operator_ = declarator;
  for (TokenIndex i = range.begin; i < range.end; ++i) {
    if (std::ranges::binary_search(parameter_names_, i)) continue;
    if (i != declarator || tokens_[i] == "operator"_w) i = read_token(i, false, list);
  }
}

void MentionReader::read_body(const Declaration& function, MentionList& list) {
  const TokenRange body = function.function_body;
  read_pragmas({body.begin, body.end + 1}, list);
  // These can bring a hidden name back, as `using std::swap` does in a member called swap.
  body_redeclares_ = false;
  for (TokenIndex i = body.begin; i < body.end; ++i) {
    const bool is_alias = tokens_[i + 2] == "="_w || tokens_[i + 1] == "namespace"_w;
    body_redeclares_ |= (tokens_[i] == "using"_w && !is_alias) || tokens_[i] == "extern"_w || tokens_[i] == "friend"_w;
    if (tokens_[i] == "static"_w && tokens_[i + 1] != "constexpr"_w) list.traits |= trait::kStaticLocal;
    if (is_attribute_keyword(tokens_[i]))
      list.traits |= Cursor(tokens_, unit_, {i, body.end}).attributes() & trait::kRetained;
  }
  const size_t outermost = locals_.mark();
  for (const TokenIndex name : parameter_names_) locals_.hide(tokens_[name]);
  // A local in parentheses, as in `for (int i...)`, has a scope that no brace shows, so it hides nothing here.
  std::vector<std::pair<NameId, size_t>> groups{{"{"_w, outermost}};
  for (TokenIndex i = body.begin; i < body.end; ++i) {
    if (opens_group(tokens_[i])) {
      groups.emplace_back(tokens_[i], locals_.mark());
    } else if (closes_group(tokens_[i]) && groups.size() > 1) {
      locals_.restore(groups.back().second);
      groups.pop_back();
    } else if (groups.back().first == "{"_w && declares_local(i)) {
      locals_.hide(tokens_[i]);
    }
    i = read_token(i, true, list);
  }
  locals_.restore(outermost);
}

/// Only the sure case: a statement that starts with a type of one word, then a name.
bool MentionReader::declares_local(TokenIndex i) const {
  const NameId next = tokens_[i + 1];
  if (!is_identifier(tokens_[i]) || (next != "="_w && next != ";"_w)) return false;
  TokenIndex type = i - 1;
  const bool is_reserved = tokens_.text(type).starts_with("__") || tokens_.text(type).starts_with("co_");
  if (!is_type_keyword(tokens_[type]) && (!is_identifier(tokens_[type]) || is_reserved)) return false;
  while (is_type_keyword(tokens_[type - 1]) || is_specifier(tokens_[type - 1])) --type;
  const NameId previous = tokens_[type - 1];
  return previous == ";"_w || previous == "{"_w || previous == "}"_w;
}

TokenIndex MentionReader::read_token(TokenIndex i, bool in_body, MentionList& list) {
  const NameId word = tokens_[i];
  if (word == "<=>"_w || (word == "operator"_w && tokens_[i + 1] == "<=>"_w)) {
    add_implied(
        {"strong_ordering", "weak_ordering", "partial_ordering", "less", "equal", "equivalent", "greater", "unordered"},
        list);
  }
  switch (word) {
    case "<literal>"_w:
    case "<string>"_w:
      if (const std::string name = literal_operator_of(tokens_.text(i)); !name.empty()) {
        list.mentions.push_back(mention(unit_.intern(name), kNoName, kFullLookup));
      }
      break;
    case "operator"_w: {
      const auto [name, end] = tokens_.operator_name(i);
      if (name != "operator"_w) read_name(i, name, end, in_body, list);
      // The type in `x.operator T()` is sought in the class of x.
      conversion_ = {end, end};
      while (name == "operator"_w && conversion_.end < tokens_.end() && tokens_[conversion_.end] != ";"_w &&
             tokens_[conversion_.end] != "{"_w && tokens_[conversion_.end] != "operator"_w) {
        ++conversion_.end;
      }
      return end - 1;
    }
    case "using"_w:
      in_using_ = tokens_[i + 2] != "="_w && !is_attribute_keyword(tokens_[i + 2]) && tokens_[i + 2] != "["_w;
      break;
    case ";"_w:
      in_using_ = false;
      break;
    case "template"_w:
      if (tokens_[i + 1] == "<"_w && i > template_header_end_)
        template_header_end_ = skip_template_arguments(tokens_, unit_, {i + 1, tokens_.end()});
      break;
    case "namespace"_w:
      read_namespace_statement(i, list);
      break;
    // The rest is syntax for which the compiler looks up names of its own.
    case "for"_w:
      if (tokens_[i + 1] != "("_w) break;
      for (TokenIndex j = i + 2; j < tokens_.partner(i + 1); j = tokens_.skip(j)) {
        if (tokens_[j] != ":"_w) continue;
        for (const std::string_view name : {"begin", "end"}) {
          list.mentions.push_back(mention(unit_.intern(name), kNoName, Mention::kLookup | Mention::kByArguments));
        }
        break;
      }
      break;
    case "auto"_w: {
      TokenIndex j = i + 1;
      while (is_specifier(tokens_[j]) || tokens_[j] == "&"_w || tokens_[j] == "&&"_w) ++j;
      if (tokens_[j] == "["_w) add_implied({"tuple_size", "tuple_element", "get", "value", "type"}, list);
      break;
    }
    case "new"_w:
    case "delete"_w:
    case "virtual"_w:
      add_implied({"operator new", "operator delete", "malloc", "free", "__nv_aligned_device_malloc"}, list);
      break;
    case "typeid"_w:
      add_implied({"type_info"}, list);
      break;
    case "<<<"_w:
      add_implied(
          {"__cudaPushCallConfiguration", "cudaGetParameterBuffer", "cudaGetParameterBufferV2", "cudaLaunchDevice",
           "cudaLaunchDeviceV2", "__cudaCDP1LaunchDeviceV2", "__cudaCDP1GetParameterBufferV2",
           "__cudaCDP2GetParameterBuffer", "__cudaCDP2GetParameterBufferV2", "__cudaCDP2LaunchDevice",
           "__cudaCDP2LaunchDeviceV2", "__cudaCDP2LaunchDevice_ptsz", "__cudaCDP2LaunchDeviceV2_ptsz",
           "cudaLaunchDevice_ptsz", "cudaLaunchDeviceV2_ptsz", "cudaConfigureCall", "dim3"},
          list);
      break;
    case "__builtin_source_location"_w:
      add_implied({"source_location", "__impl"}, list);
      break;
    case "co_await"_w:
    case "co_yield"_w:
    case "co_return"_w:
      add_implied({"coroutine_traits", "coroutine_handle", "operator new", "operator delete"}, list);
      list.traits |= trait::kNeedsAllMembers;
      break;
    default:
      break;
  }
  if (is_identifier(word)) read_name(i, word, i + 1, in_body, list);
  return i;
}

void MentionReader::add_implied(std::initializer_list<std::string_view> names, MentionList& list) {
  for (const std::string_view name : names) {
    list.mentions.push_back(mention(unit_.intern(name), Mention::kAnywhere, kFullLookup));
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
    for (const NameId name : pragma.arguments) list.mentions.push_back(mention(name, Mention::kAnywhere, kFullLookup));
  }
}

bool MentionReader::follows_member_access(TokenIndex i) const {
  // After anything but a name or `this`, an arrow may start a trailing return type.
  if (tokens_[i] != "->"_w) return tokens_[i] == "."_w;
  return tokens_[i - 1] == "this"_w || is_identifier(tokens_[i - 1]);
}

bool MentionReader::is_hidden(TokenIndex i, bool in_body) const {
  const NameId name = tokens_[i];
  if (parameters_.hides(name)) return true;
  // Before `::` and after `struct`, lookup passes over variables and functions.
  if (!in_body || body_redeclares_ || tokens_[i + 1] == "::"_w || is_class_key(tokens_[i - 1])) return false;
  return locals_.hides(name) || members_.hides(name);
}

bool MentionReader::is_instantiated_at_once(TokenIndex next, bool in_body, const MentionList& list) const {
  if (!list.notes_instantiations || (in_body && list.is_templated)) return false;
  if (tokens_[next] == "<"_w) {
    const TokenIndex end = skip_template_arguments(tokens_, unit_, {next, tokens_.end()});
    for (; next < end; ++next) {
      if (list.is_templated && parameters_.hides(tokens_[next])) return false;
    }
  }
  return in_body || !list.only_names_types || tokens_[next] == "::"_w || tokens_[next] == "("_w ||
         tokens_[next] == "{"_w;
}

bool MentionReader::may_be_member(TokenIndex i, TokenIndex previous) const {
  if (conversion_.holds(i) || tokens_.text(previous) == "compl") return true;
  if (tokens_[previous] != "::"_w) {
    const NameId before = tokens_[previous];
    return before == "."_w || before == "->"_w || before == "~"_w || unknown_classes_ != 0 ||
           class_names_.hides(tokens_[i]);
  }
  // `::a::b::name` with two namespaces. Anything shorter could start at a class that has a namespace's name.
  const auto is_only_namespace = [this](NameId name) {
    return is_namespace(name) && (unit_.meanings[name] & (meaning::kType | meaning::kOther)) == 0;
  };
  size_t namespaces = 0;
  for (; tokens_[previous] == "::"_w && is_only_namespace(tokens_[previous - 1]); previous -= 2) ++namespaces;
  if (namespaces < 2 || tokens_[previous] != "::"_w) return true;
  const NameId owner = tokens_[previous - 1];
  const bool is_keyword = owner >= "requires"_w && owner <= "co_return"_w;
  return (is_identifier(owner) && !is_keyword) || owner == ">"_w ||
         (owner == ")"_w && tokens_[tokens_.partner(previous - 1) - 1] == "decltype"_w);
}

void MentionReader::read_name(TokenIndex i, NameId name, TokenIndex next, bool in_body, MentionList& list) {
  const TokenIndex previous = tokens_[i - 1] == "template"_w && i > Tokens::first() + 1 ? i - 2 : i - 1;
  const NameId follower = tokens_[next];
  // Called by its name, an operator takes operands of any type.
  uint32_t use = (follower == "("_w && (tokens_[i] != "operator"_w || i == declared_operator_)) || in_using_
                     ? Mention::kLookup
                     : kFullLookup;
  NameId qualifier = kNoName;
  if (tokens_[previous] == "::"_w) {
    // After `X<T>` it is a member, but `a > ::name` and `(T) ::name` look the same.
    const NameId owner = tokens_[previous - 1];
    const bool is_keyword = owner >= "requires"_w && owner <= "co_return"_w;
    qualifier = is_identifier(owner) && !is_keyword ? owner : Mention::kGlobal;
    if (is_namespace(owner) && tokens_[previous - 2] == "::"_w && is_namespace(tokens_[previous - 3])) {
      qualifier = unit_.intern(concat(tokens_.text(previous - 3), "::", tokens_.text(previous - 1)));
    }
  } else if (follows_member_access(previous)) {
    // In `x.name<T>::f` and `x.name::f`, the name is also sought around the expression.
    if (follower != "<"_w && follower != "::"_w) use = 0;
  } else if (is_hidden(i, in_body)) {
    use = 0;
  } else if (follower == "("_w || follower == "<"_w) {
    use |= Mention::kByArguments;
  }
  const bool is_elaborated = is_class_key(tokens_[previous]) && follower != "{"_w && follower != ":"_w &&
                             follower != "::"_w && follower != "<"_w && follower != ";"_w;
  if (is_elaborated && use != 0 && !in_body && i > template_header_end_ &&
      (unit_.meanings[name] & meaning::kType) == 0) {
    list.introduced.push_back(name);
  }
  if (use != 0 && is_instantiated_at_once(next, in_body, list)) use |= Mention::kAtOnce;
  if (tokens_[i] != "operator"_w && !may_be_member(i, previous)) use |= Mention::kNoMember;
  list.mentions.push_back(mention(name, qualifier, use));
}

}  // namespace whittle::slice
