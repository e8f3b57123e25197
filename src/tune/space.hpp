#pragma once

#include "support/digest.hpp"
#include "whittle/tune.hpp"

namespace whittle::tuner {

/// The variants that a request's constraint lets through, in the order of its sweeps.
class Space {
 public:
  /// Throws a usage Error if a sweep is malformed, or if there are no variants or too many.
  explicit Space(const TuneRequest& request);

  size_t size() const { return indices_.size(); }
  Variant at(size_t position) const { return with_index(indices_.at(position)); }
  Variant with_index(size_t index) const { return {sweeps_, index}; }
  const std::vector<Sweep>& sweeps() const { return *sweeps_; }
  /// Returns, for each sweep, which of its values the variant has.
  std::vector<size_t> choices_at(size_t position) const;

  /// Returns `common` with the variant's macros and template arguments.
  Request request_for(Request common, const Variant& variant) const;
  Digest digest() const;

 private:
  std::shared_ptr<const std::vector<Sweep>> sweeps_;
  std::vector<uint32_t> indices_;
};

/// Reads a decimal integer, a hexadecimal one after 0x, or `true` or `false`.
std::optional<int64_t> integer_in(std::string_view text);

}  // namespace whittle::tuner
