#include "run_arguments.hpp"

#include <cmath>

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

Array generate(std::string_view text, const ElementType& type, std::mt19937_64& random) {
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
  array.bytes.reserve(count * type.size);
  if (how == "zeros") array.bytes.resize(count * type.size);
  for (size_t i = array.count(); i < count; ++i) {
    long double value = how == "range" ? first + second * static_cast<long double>(i) : first;
    if (how == "random") {
      // The value comes straight from the engine's bits, since a standard distribution differs between libraries.
      value += (second - first) * std::ldexp(static_cast<long double>(random() >> 40U), -24);
      if (type.is_integer()) value = std::floor(value);
    }
    array.bytes += type.encode(value);
  }
  return array;
}

Array load(const std::string& path, const std::optional<ElementType>& wanted) {
  Array array = parse_npy(read_file(path), path);
  if (!wanted || (array.type.kind == wanted->kind && array.type.size == wanted->size)) return array;
  // NumPy makes f64 and i64 unless told otherwise. An integer that does not fit is refused.
  Array converted{*wanted, array.shape, {}};
  for (size_t i = 0; i < array.count(); ++i) converted.bytes += wanted->encode(array.type.decode(array.at(i)));
  return converted;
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
  if (may_point && text.ends_with(".npy")) return {load(std::string(text), type), true};
  if (!type) throw usage(concat("its type is not known; give one first, as in f32:", text));
  if (parameter.kind == ParameterKind::pointer || (may_point && contains(text, ":")))
    return {generate(text, *type, random), true};
  Array scalar{*type, {}, {}};
  for (const std::string_view part : split(text, ',')) scalar.bytes += type->parse(part);
  if (scalar.bytes.size() != parameter.size) {
    throw usage(
        concat("it takes ", parameter.size / type->size, " value(s) of type ", type->name(), ", not ", scalar.count()));
  }
  return {std::move(scalar), false};
}

std::string summarize(const Array& array) {
  constexpr size_t kEachEnd = 4;
  std::vector<std::string> shown;
  size_t least = 0;
  size_t greatest = 0;
  double sum = 0;
  const auto value = [&array](size_t i) { return array.type.decode(array.at(i)); };
  for (size_t i = 0; i < array.count(); ++i) {
    if (i < kEachEnd || i + kEachEnd >= array.count()) {
      shown.push_back(array.type.format(array.at(i)));
    } else if (i == kEachEnd) {
      shown.emplace_back("...");
    }
    if (value(i) < value(least)) least = i;
    if (value(i) > value(greatest)) greatest = i;
    sum += static_cast<double>(value(i));
  }
  std::string values = concat(array.type.name(), "[", join(array.shape, "x"), "] = ", join(shown, " "));
  if (array.count() <= 2 * kEachEnd) return values;
  const ElementType total{ElementType::Kind::floating_point, 8};
  return concat(values, "  (min ", array.type.format(array.at(least)), ", max ", array.type.format(array.at(greatest)),
                ", sum ", total.format(total.encode(sum)), ")");
}

}  // namespace whittle::cli
