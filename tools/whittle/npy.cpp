#include "npy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// Returns the text after a key in the header's Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  return trim(after(after(header, key), ":"));
}

std::optional<ElementType> type_from(std::string_view description) {
  if (description.size() < 3) return std::nullopt;
  if (description.substr(1) == "b1") return ElementType::from_name("bool");
  const size_t size = parse_number<size_t>(description.substr(2)).value_or(0);
  if (description[1] != 'c') return ElementType::from_name(concat(description[1], 8 * size));
  std::optional<ElementType> part = ElementType::from_name(concat("f", 4 * size));
  if (part) part->lanes = 2;
  return part;
}

std::string to_c_order(std::string_view bytes, const std::vector<size_t>& shape, size_t item) {
  std::string result;
  result.reserve(bytes.size());
  for (size_t i = 0; i < bytes.size() / item; ++i) {
    size_t source = 0;
    for (size_t rest = i, axis = shape.size(); axis-- > 0; rest /= shape[axis])
      source = source * shape[axis] + rest % shape[axis];
    result += bytes.substr(source * item, item);
  }
  return result;
}

}  // namespace

Array parse_npy(std::string_view file, std::string_view origin) {
  const auto refuse = [origin](std::string_view why) {
    return Error(ErrorKind::usage, concat("'", origin, "' ", why));
  };
  if (!file.starts_with(kMagic) || file.size() < 12) throw refuse("is not a .npy file; write it with numpy.save");
  const size_t length_bytes = file[kMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &file[8], length_bytes);
  if (length > file.size() - 8 - length_bytes) throw refuse("is cut short");
  const std::string_view header = file.substr(8 + length_bytes, length);
  const std::string_view data = file.substr(8 + length_bytes + length);

  const std::string_view quoted = value_of(header, "descr");
  const std::string_view description = quoted.empty() ? "" : before(quoted.substr(1), quoted.substr(0, 1));
  const std::optional<ElementType> type = type_from(description);
  if (!type) throw refuse(concat("holds '", description.substr(0, 20), "', not plain numbers"));
  Array array{*type, {}, {}};
  const size_t item = type->size * type->lanes;
  size_t bytes = item;
  for (const std::string_view text : split(before(after(value_of(header, "shape"), "("), ")"), ',')) {
    if (trim(text).empty()) continue;
    const std::optional<size_t> extent = parse_number<size_t>(before(trim(text), "L"));
    if (!extent || __builtin_mul_overflow(bytes, *extent, &bytes)) throw refuse("has a damaged shape");
    array.shape.push_back(*extent);
  }
  if (bytes != data.size()) throw refuse(concat("has ", data.size(), " bytes of data, and its shape needs ", bytes));
  array.bytes =
      value_of(header, "fortran_order").starts_with("True") ? to_c_order(data, array.shape, item) : std::string(data);
  for (size_t at = 0; description.starts_with('>') && at < bytes; at += type->size) {
    std::reverse(&array.bytes[at], &array.bytes[at + type->size]);
  }
  if (type->lanes > 1) array.shape.push_back(type->lanes);
  return array;
}

std::string to_npy(const Array& array) {
  if (array.type.kind == ElementType::Kind::brain_float) {
    Array wide{{}, array.shape, {}};
    for (size_t i = 0; i < array.count(); ++i) wide.bytes += wide.type.encode(array.type.decode(array.at(i)));
    return to_npy(wide);
  }
  std::string header =
      concat("{'descr': '", array.type.size == 1 ? '|' : '<', array.type.name()[0], array.type.size,
             "', 'fortran_order': False, 'shape': (", join(array.shape, ", "), array.shape.size() == 1 ? ",)}" : ")}");
  constexpr size_t kAlignment = 64;
  header.append(kAlignment - 1 - (10 + header.size()) % kAlignment, ' ').push_back('\n');
  return concat(kMagic, '\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256),
                header, array.bytes);
}

}  // namespace whittle::cli
