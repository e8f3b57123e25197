#include "summary.hpp"

#include <cstring>

#include "support/text.hpp"

namespace whittle::cli {
namespace {

constexpr size_t kShownAtEachEnd = 4;

}  // namespace

template <class Read>
void Summary::scan(std::string_view bytes, const Read& read) {
  const char* least = least_.data();
  const char* greatest = greatest_.data();
  auto low = read(least);
  auto high = read(greatest);
  double sum = sum_;
  for (size_t at = 0; at < bytes.size(); at += type_.size) {
    const auto value = read(&bytes[at]);
    if (value < low) [[unlikely]] {
      low = value;
      least = &bytes[at];
    }
    if (value > high) [[unlikely]] {
      high = value;
      greatest = &bytes[at];
    }
    sum += static_cast<double>(value);
  }
  least_ = std::string(least, type_.size);
  greatest_ = std::string(greatest, type_.size);
  sum_ = sum;
}

void Summary::add(std::string_view bytes) {
  if (bytes.empty()) return;
  if (count_ == 0) least_ = greatest_ = bytes.substr(0, type_.size);
  count_ += bytes.size() / type_.size;
  const bool is_scanned = type_.with_host_type([&](auto zero) {
    scan(bytes, [](const char* at) {
      decltype(zero) value;
      std::memcpy(&value, at, sizeof value);
      return value;
    });
  });
  if (!is_scanned) scan(bytes, [this](const char* at) { return type_.decode({at, type_.size}); });

  const size_t shown = kShownAtEachEnd * type_.size;
  const std::string_view head = bytes.substr(0, shown - first_.size());
  first_ += head;
  last_ += bytes.substr(std::max(head.size(), bytes.size() - std::min(shown, bytes.size())));
  last_.erase(0, last_.size() - std::min(shown, last_.size()));
}

std::string Summary::format_each(std::string_view bytes) const {
  std::vector<std::string> values;
  for (size_t at = 0; at < bytes.size(); at += type_.size) values.push_back(type_.format(bytes.substr(at, type_.size)));
  return join(values, " ");
}

std::string Summary::text() const {
  const std::string label = concat(type_.name(), "[", join(shape_, "x"), "] = ");
  if (count_ <= 2 * kShownAtEachEnd) return label + format_each(first_ + last_);
  const ElementType total{ElementType::Kind::floating_point, 8};
  return concat(label, format_each(first_), " ... ", format_each(last_), "  (min ", type_.format(least_), ", max ",
                type_.format(greatest_), ", sum ", total.format(total.encode(sum_)), ")");
}

}  // namespace whittle::cli
