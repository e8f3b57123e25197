#pragma once

#include <cstdint>
#include <string_view>

namespace whittle::slice {

/// Why a piece is in the slice.
enum class Rule : uint8_t {
  dropped,
  // Roots.
  main_file,
  name_expression,
  kernel,
  variable,
  assertion,
  external_function,
  explicit_instantiation,
  instantiates,
  fellow_caller,
  names_the_unit,
  retained,
  not_understood,
  namespace_link,
  language_support,
  // Reached from a kept piece.
  ordinary_lookup,
  qualified_lookup,
  argument_lookup,
  visible_operator,
  c_linkage,
  named_member,
  outside_definition,
  numbers_unnamed_type,
  all_members,
  encloses_member,
  /// Found by lookup but never viable. A stand-in keeps the name declared, since it may hide another.
  placeholder,
};

constexpr bool is_root(Rule rule) { return rule != Rule::dropped && rule < Rule::ordinary_lookup; }

/// The reason in a few words, which complete "kept because ...".
std::string_view describe(Rule rule);

}  // namespace whittle::slice
