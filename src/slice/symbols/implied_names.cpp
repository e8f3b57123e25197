#include "slice/symbols/implied_names.hpp"

namespace whittle::slice {
namespace {

constexpr uint32_t kCalled = Mention::kLookup | Mention::kByArguments | Mention::kMember;

bool is_range_for(const Tokens& tokens, TokenIndex keyword) {
  if (tokens[keyword + 1] != "("_w) return false;
  for (TokenIndex i = keyword + 2; i < tokens.partner(keyword + 1); i = tokens.skip(i)) {
    if (tokens[i] == ":"_w) return true;
  }
  return false;
}

bool is_structured_binding(const Tokens& tokens, TokenIndex keyword) {
  TokenIndex i = keyword + 1;
  while (is_specifier(tokens[i]) || tokens[i] == "&"_w || tokens[i] == "&&"_w) ++i;
  return tokens[i] == "["_w || is_attribute_keyword(tokens[i]);
}

/// Tells whether the token cannot be an operator here, as in `const char* p` and `f(T&)`.
bool is_surely_punctuation(const Tokens& tokens, TokenIndex i) {
  const NameId token = tokens[i];
  const NameId previous = tokens[i - 1];
  const NameId next = tokens[i + 1];
  if (previous == "operator"_w) return false;
  if (token == "<"_w) return takes_template_arguments(previous);
  // No operand starts with these. In `x.operator int * y` the star belongs to the type as well.
  const bool lacks_operand =
      next == ")"_w || next == ","_w || next == ">"_w || next == ";"_w || next == "="_w || is_qualifier(next);
  const bool is_declarator = token == "*"_w || token == "&"_w || token == "&&"_w;
  if (token == ">"_w) return (lacks_operand && next != ">"_w) || is_class_key(next);
  return is_declarator && (lacks_operand || is_type_keyword(previous) || is_qualifier(previous));
}

/// C++20 rewrites a comparison in terms of others, and an `operator!=` can forbid the rewriting of `==`.
void add_rewritten_comparisons(NameId token, std::vector<Mention>& mentions) {
  if (token >= "<"_w && token <= ">="_w) mentions.push_back(Mention::of("operator<=>"_w, kCalled));
  if (token < "<=>"_w || token > "!="_w) return;
  for (const NameId name : {"operator=="_w, "operator!="_w}) mentions.push_back(Mention::of(name, kCalled));
}

}  // namespace

void add_implied_names(const Tokens& tokens, TokenIndex i, Unit& unit, std::vector<Mention>& mentions) {
  const auto call = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) mentions.push_back(Mention::of(unit.intern(name), kCalled));
  };
  const auto seek_everywhere = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names)
      mentions.push_back(Mention::of(unit.intern(name), Mention::kLookup | Mention::kMember, Mention::kAnywhere));
  };
  const NameId token = tokens[i];
  if (is_overloadable(token) && !is_surely_punctuation(tokens, i)) {
    mentions.push_back(Mention::of(function_for(token), kCalled));
    if (const NameId shift = tokens.shift_at(i)) mentions.push_back(Mention::of(function_for(shift), kCalled));
    add_rewritten_comparisons(token, mentions);
  }
  switch (token) {
    case "<literal>"_w:
    case "<string>"_w:
      if (const std::string name = literal_operator_of(tokens.text(i)); !name.empty())
        mentions.push_back(Mention::of(unit.intern(name), Mention::kLookup));
      break;
    case "<=>"_w:
      call({"operator<"});  // A defaulted one may compare members with it.
      seek_everywhere({"strong_ordering", "weak_ordering", "partial_ordering", "less", "equal", "equivalent", "greater",
                       "unordered"});
      break;
    case "for"_w:
      if (is_range_for(tokens, i)) call({"begin", "end", "operator!=", "operator==", "operator++", "operator*"});
      break;
    case "auto"_w:
      if (is_structured_binding(tokens, i)) seek_everywhere({"tuple_size", "tuple_element", "get", "value", "type"});
      break;
    case "new"_w:
    case "delete"_w:
    case "virtual"_w:
      if (tokens[i + 1] == ";"_w) break;  // This is `= delete`.
      seek_everywhere({"operator new", "operator delete", "malloc", "free", "__nv_aligned_device_malloc", "align_val_t",
                       "destroying_delete_t"});
      break;
    case "typeid"_w:
      seek_everywhere({"type_info"});
      break;
    case "<<<"_w:
      seek_everywhere({"__cudaPushCallConfiguration", "cudaGetParameterBuffer", "cudaGetParameterBufferV2",
                       "cudaLaunchDevice", "cudaLaunchDeviceV2", "__cudaCDP1LaunchDeviceV2",
                       "__cudaCDP1GetParameterBufferV2", "__cudaCDP2GetParameterBuffer",
                       "__cudaCDP2GetParameterBufferV2", "__cudaCDP2LaunchDevice", "__cudaCDP2LaunchDeviceV2",
                       "__cudaCDP2LaunchDevice_ptsz", "__cudaCDP2LaunchDeviceV2_ptsz", "cudaLaunchDevice_ptsz",
                       "cudaLaunchDeviceV2_ptsz", "cudaConfigureCall", "dim3"});
      break;
    case "__builtin_source_location"_w:
      seek_everywhere({"source_location", "__impl"});
      break;
    case "co_await"_w:
    case "co_yield"_w:
    case "co_return"_w:
      seek_everywhere({"coroutine_traits", "coroutine_handle", "operator new", "operator delete", "operator co_await"});
      break;
    default:
      break;
  }
}

}  // namespace whittle::slice
