#include "run_arguments.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "support/file.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

constexpr size_t kMaxBufferBytes = size_t{4} << 30U;

Error usage(const std::string& message) { return {ErrorKind::usage, message}; }

std::vector<size_t> read_shape(std::string_view text, const ElementType& type) {
  std::vector<size_t> shape;
  auto bytes = static_cast<long double>(type.size * type.lanes);
  for (const std::string_view part : split(text, 'x')) {
    const long double extent = parse_value(part);
    if (!(extent >= 1) || extent != std::floor(extent)) throw usage(concat("'", text, "' is not a count of elements"));
    bytes *= extent;
    if (bytes > kMaxBufferBytes) throw usage(concat("a buffer may have at most ", kMaxBufferBytes >> 30U, " GiB"));
    shape.push_back(static_cast<size_t>(extent));
  }
  if (shape.empty()) throw usage("the count of elements is missing");
  if (type.lanes > 1) shape.push_back(type.lanes);
  return shape;
}

template <class ValueAt>
std::string encode_all(const ElementType& type, size_t count, const ValueAt& value_at) {
  std::string bytes(count * type.size, '\0');
  const bool is_done = type.with_host_type([&]<class T>(T /*zero*/) {
    for (size_t i = 0; i < count; ++i) {
      const long double value = value_at(i);
      const bool is_in_range = value >= std::numeric_limits<T>::lowest() && value <= std::numeric_limits<T>::max();
      const T stored = is_in_range ? static_cast<T>(value) : T();
      if (is_in_range && (std::is_floating_point_v<T> || stored == value)) {
        std::memcpy(&bytes[i * sizeof stored], &stored, sizeof stored);
      } else {
        type.encode(value).copy(&bytes[i * sizeof stored], sizeof stored);
      }
    }
  });
  for (size_t i = 0; !is_done && i < count; ++i) type.encode(value_at(i)).copy(&bytes[i * type.size], type.size);
  return bytes;
}

HostArgument generate(std::string_view text, const ElementType& type, std::mt19937_64& random) {
  const std::vector<std::string_view> parts = split(text, ':');
  const std::string_view how = parts.empty() ? "" : parts[0];
  const bool is_known = (how == "zeros" && parts.size() == 2) || (how == "fill" && parts.size() == 3) ||
                        (how == "range" && parts.size() >= 2 && parts.size() <= 4) ||
                        (how == "random" && (parts.size() == 2 || parts.size() == 4));
  if (!is_known)
    throw usage("a pointer takes zeros:N, fill:N:V, range:N[:START[:STEP]], random:N[:LOW:HIGH], null or a .npy file");
  Array array{type, read_shape(parts[1], type), {}};
  size_t count = 1;
  for (const size_t extent : array.shape) count *= extent;
  const long double first = parts.size() > 2 ? parse_value(parts[2]) : 0;
  const long double default_high = type.kind == ElementType::Kind::boolean ? 2 : (type.is_integer() ? 100 : 1);
  const long double second = parts.size() > 3 ? parse_value(parts[3]) : (how == "random" ? default_high : 1);
  if (how == "zeros" || how == "fill") {
    array.bytes = type.encode(first);
    return {std::move(array), true, count};
  }
  array.bytes = encode_all(type, count, [&, is_range = how == "range"](size_t i) {
    if (is_range) return first + second * static_cast<long double>(i);
    // The value comes straight from the engine's bits, since a standard distribution differs between libraries.
    const long double value = first + (second - first) * (static_cast<long double>(random() >> 40U) * 0x1p-24L);
    return type.is_integer() ? std::floor(value) : value;
  });
  return {std::move(array), true};
}

/// Spells a number anew, so that nothing but a number reaches the compiler. A whole one suits any type that holds it.
std::string as_literal(std::string_view text) {
  if (text == "true" || text == "false") return std::string(text);
  if (text == "null") return "nullptr";
  const long double value = parse_value(text);
  const std::string sign = std::signbit(value) ? "-" : "";
  if (!std::isfinite(value)) return sign + (std::isnan(value) ? "__builtin_nanf(\"\")" : "__builtin_huge_valf()");
  const bool is_whole =
      value == std::floor(value) && value > -0x1p63L && value < 0x1p64L && (value != 0 || sign.empty());
  if (is_whole) return concat(sign, static_cast<uint64_t>(std::abs(value)), value < 0x1p63L ? "" : "U");
  const ElementType widest{ElementType::Kind::floating_point, 8};
  const std::string digits = widest.format(widest.encode(value));
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::optional<ElementType> type_of(const Parameter& parameter) {
  const std::string_view type = parameter.type;
  if (parameter.kind == ParameterKind::pointer)
    return ElementType::from_cpp(trim(type.substr(0, type.find_last_of("*["))));
  if (const auto element = ElementType::from_cpp(type)) return element;
  if (parameter.kind == ParameterKind::aggregate || parameter.kind == ParameterKind::unknown) return std::nullopt;
  return ElementType::from_name(concat(parameter.kind == ParameterKind::integer ? "i" : "f", 8 * parameter.size));
}

}  // namespace

Array read_array(const std::string& path, const std::optional<ElementType>& wanted) {
  Array array = parse_npy(read_file(path), path);
  if (!wanted || (array.type.kind == wanted->kind && array.type.size == wanted->size)) return array;
  // NumPy makes f64 and i64 unless told otherwise. An integer that does not fit is refused.
  return {*wanted, array.shape,
          encode_all(*wanted, array.count(), [&](size_t i) { return array.type.decode(array.at(i)); })};
}

HostArgument read_argument(std::string_view text, const Parameter& parameter, std::mt19937_64& random) {
  std::optional<ElementType> type = ElementType::from_name(before(text, ":"));
  if (type) {
    text = after(text, ":");
  } else {
    type = type_of(parameter);
  }
  const bool may_point = parameter.kind == ParameterKind::pointer ||
                         (parameter.kind == ParameterKind::unknown && parameter.size == sizeof(void*));
  if (may_point && text == "null") return {{{}, {}, std::string(sizeof(void*), '\0')}, false};
  if (may_point && text.ends_with(".npy")) return {read_array(std::string(text), type), true};
  if (!type && parameter.kind == ParameterKind::aggregate && !text.empty()) {
    HostArgument argument;
    for (const std::string_view part : split(text, ',')) argument.members.push_back(as_literal(trim(part)));
    return argument;
  }
  if (!type) throw usage(concat("its type is not known; give one first, as in f32:", text));
  if (parameter.kind == ParameterKind::pointer || (may_point && contains(text, ":")))
    return generate(text, *type, random);
  Array scalar{*type, {}, {}};
  for (const std::string_view part : split(text, ',')) scalar.bytes += type->parse(part);
  if (scalar.bytes.size() != parameter.size) {
    throw usage(
        concat("it takes ", parameter.size / type->size, " value(s) of type ", type->name(), ", not ", scalar.count()));
  }
  return {std::move(scalar), false};
}

}  // namespace whittle::cli
