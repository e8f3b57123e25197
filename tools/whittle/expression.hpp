#pragma once

#include "whittle/tune.hpp"

namespace whittle::cli {

/// An integer expression of C over a variant's values, such as `ceil_div(1024, TILE)` or `TILE > 8 && REAL == float`.
/// It knows the functions ceil_div, min and max. A value that is no integer can only be compared for equality.
class Expression {
 public:
  /// Reads expressions with commas between them. Throws a usage Error that names `flag`, as evaluate() does too.
  static std::vector<Expression> read_list(std::string_view text, std::string_view flag,
                                           const std::vector<Sweep>& sweeps);
  static Expression read(std::string_view text, std::string_view flag, const std::vector<Sweep>& sweeps);

  int64_t evaluate(const Variant& variant) const;

  struct Node;

 private:
  Expression(std::shared_ptr<const Node> root, std::string origin)
      : root_(std::move(root)), origin_(std::move(origin)) {}

  std::shared_ptr<const Node> root_;
  std::string origin_;  ///< Messages start with this.
};

}  // namespace whittle::cli
