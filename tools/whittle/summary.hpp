#pragma once

#include "npy.hpp"

namespace whittle::cli {

/// Shows an array's first and last few values, with the least, the greatest and the sum. It takes the array in parts,
/// so that a large buffer need not be on the host as a whole.
class Summary {
 public:
  Summary(const ElementType& type, std::vector<size_t> shape) : type_(type), shape_(std::move(shape)) {}

  /// Takes the next whole values.
  void add(std::string_view bytes);
  std::string text() const;

 private:
  template <class Read>
  void scan(std::string_view bytes, const Read& read);
  std::string format_each(std::string_view bytes) const;

  ElementType type_;
  std::vector<size_t> shape_;
  size_t count_ = 0;
  std::string first_;
  std::string last_;  ///< These are the latest of the values that follow `first_`.
  std::string least_;
  std::string greatest_;
  double sum_ = 0;
};

}  // namespace whittle::cli
