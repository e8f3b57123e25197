#include "image/plain_constants.hpp"

#include <algorithm>

#include "image/ptx.hpp"
#include "support/text.hpp"

namespace whittle::image {
namespace {

/// Turns "a::B<int>::f(int) const::x" into "a", "B", "f" and "x". Unnamed namespaces give empty names.
std::vector<std::string> path_of(std::string_view name) {
  std::vector<std::string> path(1);
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    const bool is_operator = path.back() == "operator" && depth == 0;
    if (is_operator) i = std::min(name.find('(', i + 1), name.size()) - 1;
    if (is_operator || c == '<' || c == '(' || c == '[') {
      depth += is_operator ? 0 : 1;
      if (is_operator) path.back() += ' ';
    } else if (c == '>' || c == ')' || c == ']') {
      --depth;
    } else if (depth == 0 && name.substr(i).starts_with("::")) {
      path.emplace_back();
      ++i;
    } else if (depth == 0) {
      path.back() += c;
    }
  }
  for (std::string& part : path) part = before(part, " ");
  return path;
}

}  // namespace

PlainConstants::PlainConstants(const slice::Unit& unit) {
  using namespace slice::trait;  // NOLINT(google-build-using-namespace)
  for (const slice::Piece& piece : unit.pieces) {
    const bool is_variable = (piece.form == slice::Form::variable || piece.has(kMaybeVariable)) &&
                             (!piece.is_member() || piece.has(kStatic));
    // The built-in header's variables are the compiler's own.
    if (is_variable && (piece.is_plain_constant() || piece.origin <= slice::Origin::builtin)) {
      for (const slice::NameId name : unit.list(piece.declared)) constants_.emplace(unit.names.spelling(name));
    } else if (is_variable || piece.has(kStaticLocal)) {
      others_.insert(join(path_of(unit.qualified_name(piece)), "::"));
    }
  }
  for (const slice::Scope& scope : unit.scopes) {
    if (scope.is_transparent()) inline_namespaces_.emplace(unit.names.spelling(scope.name));
  }
}

bool PlainConstants::holds(std::string_view symbol) const {
  const std::string name = demangle(std::string(symbol));
  // The demangler gives up on very long symbols, and then only the last name can be told.
  if (name.starts_with("_Z")) {
    return std::ranges::any_of(constants_, [&](const std::string& constant) {
      return contains(symbol, concat(constant.size(), constant, "E")) ||
             contains(symbol, concat(constant.size(), constant, "I"));
    });
  }
  std::vector<std::string> path = path_of(name);
  std::erase_if(path, [this](const std::string& part) {
    return part.empty() || part.starts_with("_INTERNAL_") || inline_namespaces_.contains(part);
  });
  if (path.empty()) return false;
  if (!symbol.starts_with("_ZZ")) return constants_.contains(path.back()) && !others_.contains(join(path, "::"));
  // A local variable is a constant if its function has no static variable of another kind.
  path.pop_back();
  return !others_.contains(join(path, "::"));
}

}  // namespace whittle::image
