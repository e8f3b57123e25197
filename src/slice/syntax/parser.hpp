#pragma once

#include <optional>
#include <vector>

#include "slice/syntax/tokens.hpp"
#include "slice/syntax/traits.hpp"

// Reads the outline of one declaration: its extent, its form and the names that it declares. It knows no types, and
// steps over bodies, initializers and template arguments.

namespace whittle::slice {

/// A possibly qualified name, as in `a::B<int>::name<T>`.
struct DeclaredName {
  NameId id = kNoName;
  TokenIndex token = kNoToken;
  NameId owner = kNoName;          ///< This is the last qualifier, or kGlobalQualifier.
  std::vector<NameId> qualifiers;  ///< These are `a` and `B`.
  TokenRange arguments;            ///< These stand between the angle brackets after the name.
};

struct TemplateParameter {
  NameId name = kNoName;
  TokenIndex end = kNoToken;  ///< Its name is in scope from this token on.
  bool is_type = false;       ///< This and the next two are set only where that is sure.
  bool is_value = false;
  bool is_template = false;
  bool is_pack = false;
  bool may_be_value = true;
};

struct Declaration {
  TokenRange tokens;
  TokenIndex specifiers = kNoToken;  ///< The template headers and leading attributes end here.
  Form form = Form::opaque;
  Traits traits = 0;
  std::vector<TemplateParameter> template_parameters;
  std::optional<DeclaredName> type;       ///< The class or enumeration that it defines or declares.
  std::vector<DeclaredName> declarators;  ///< Functions, variables, aliases.
  std::vector<NameId> enumerators;        ///< Of an unscoped enumeration.
  TokenRange class_body;                  ///< These ranges lie inside their brackets.
  TokenRange parameters;
  TokenRange function_body;
  /// The declaration needs none of these tokens to be declared: a function's initializer list and body, a class's bases
  /// and members, or a variable's initializer.
  TokenRange definition;

  bool has(Traits any) const { return (traits & any) != 0; }
  /// Returns the name that it declares, or null if it declares none or several.
  const DeclaredName* sole_name() const;
};

/// The declaration that starts at `range.begin`. `class_name` is set for a member.
/// What is not understood comes back as Form::opaque, with an extent that may cover several declarations.
Declaration parse_declaration(const Tokens& tokens, SourceText& source, TokenRange range,
                              std::optional<NameId> class_name);

/// The items of a parameter or argument list. Empty where the angle brackets cannot be matched.
std::vector<TokenRange> split_list(const Tokens& tokens, const SourceText& source, TokenRange list);

/// The name in a function parameter, or kNoToken.
TokenIndex parameter_name(const Tokens& tokens, SourceText& source, TokenRange parameter);

/// The token after the `>` that matches the `<` at `range.begin`, or kNoToken.
TokenIndex skip_template_arguments(const Tokens& tokens, const SourceText& source, TokenRange range);

}  // namespace whittle::slice
