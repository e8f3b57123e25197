#include "element.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "image/signature.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

using Kind = ElementType::Kind;

/// Both 16-bit formats have a sign, 15 - `fraction` bits of exponent, and the fraction.
struct SmallFloat {
  int fraction;

  int bias() const { return (1 << (14 - fraction)) - 1; }
  uint64_t infinity() const { return 0x7fffU >> fraction << fraction; }

  uint64_t encode(long double value) const {
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    if (!std::isfinite(value)) return std::isnan(value) ? 0x7fff : sign | infinity();
    const int exponent = std::max(value == 0 ? -bias() : std::ilogb(value), 1 - bias());
    // The leading one adds one to the exponent's field, as does a carry from rounding.
    const auto digits = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), fraction - exponent)));
    return sign | std::min((static_cast<uint64_t>(exponent + bias() - 1) << fraction) + digits, infinity());
  }

  long double decode(uint64_t bits) const {
    const uint64_t magnitude = bits & 0x7fffU;
    const int field = std::max(static_cast<int>(magnitude >> fraction), 1);
    const uint64_t digits = magnitude - (static_cast<uint64_t>(field - 1) << fraction);
    long double value = std::ldexp(static_cast<long double>(digits), field - bias() - fraction);
    if (magnitude >= infinity()) value = magnitude == infinity() ? INFINITY : NAN;
    return magnitude == bits ? value : -value;
  }
};

SmallFloat small_float(Kind kind) { return {kind == Kind::brain_float ? 7 : 10}; }

std::optional<ElementType> from_keywords(std::string_view type) {
  const ParameterKind kind = image::kind_of_type(type);
  if (kind == ParameterKind::floating_point)
    return ElementType{Kind::floating_point, contains(type, "double") ? 8U : 4U};
  if (kind != ParameterKind::integer || contains(type, "128") || contains(type, "_t")) return std::nullopt;
  if (contains(type, "bool")) return ElementType{Kind::boolean, 1};
  ElementType element{contains(type, "unsigned") ? Kind::unsigned_integer : Kind::signed_integer, 4};
  for (const auto& [word, size] : {std::pair{"char", 1U}, {"short", 2U}, {"long", 8U}}) {
    if (contains(type, word)) element.size = size;
  }
  return element;
}

}  // namespace

std::optional<ElementType> ElementType::from_cpp(std::string_view type) {
  if (const auto element = from_keywords(type)) return element;
  static const std::map<std::string_view, std::string_view> kStems{
      {"__half", "f16"},   {"half", "f16"}, {"__nv_bfloat16", "bf16"}, {"nv_bfloat16", "bf16"}, {"float", "f32"},
      {"double", "f64"},   {"char", "i8"},  {"uchar", "u8"},           {"short", "i16"},        {"ushort", "u16"},
      {"int", "i32"},      {"uint", "u32"}, {"long", "i64"},           {"ulong", "u64"},        {"longlong", "i64"},
      {"ulonglong", "u64"}};
  for (const std::string_view word : split(type, ' ')) {
    if (word == "const" || word == "volatile" || word.empty()) continue;
    if (const auto stem = kStems.find(word); stem != kStems.end()) return from_name(stem->second);
    const auto stem = kStems.find(word.substr(0, word.size() - 1));
    std::optional<ElementType> element = stem == kStems.end() ? std::nullopt : from_name(stem->second);
    if (!element || word.back() < '1' || word.back() > '4') break;
    element->lanes = static_cast<size_t>(word.back() - '0');
    return element;
  }
  return std::nullopt;
}

std::optional<ElementType> ElementType::from_name(std::string_view name) {
  if (name == "bool") return ElementType{Kind::boolean, 1};
  if (name == "bf16") return ElementType{Kind::brain_float, 2};
  for (const Kind kind : {Kind::signed_integer, Kind::unsigned_integer, Kind::floating_point}) {
    for (size_t size = kind == Kind::floating_point ? 2 : 1; size <= 8; size *= 2) {
      if (const ElementType element{kind, size}; element.name() == name) return element;
    }
  }
  return std::nullopt;
}

std::string ElementType::name() const {
  constexpr std::array kPrefixes{"i", "u", "", "f", "bf"};
  return kind == Kind::boolean ? "bool" : concat(kPrefixes.at(static_cast<size_t>(kind)), 8 * size);
}

std::string ElementType::encode(long double value) const {
  uint64_t bits = 0;
  if (is_integer()) {
    if (std::isfinite(value) && std::abs(value) < 0x1p64L) bits = static_cast<uint64_t>(std::abs(value));
    if (value < 0) bits = -bits;
  } else if (size == 2) {
    bits = small_float(kind).encode(value);
  } else {
    bits = size == 4 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                     : std::bit_cast<uint64_t>(static_cast<double>(value));
  }
  std::string bytes(reinterpret_cast<const char*>(&bits), size);
  const long double stored = decode(bytes);
  if (is_integer() ? stored != value : std::isfinite(value) && !std::isfinite(stored)) {
    const ElementType widest{Kind::floating_point, 8};
    const auto shown = static_cast<double>(value);
    throw Error(ErrorKind::usage,
                concat(widest.format({reinterpret_cast<const char*>(&shown), 8}), " does not fit the type ", name()));
  }
  return bytes;
}

long double ElementType::decode(std::string_view bytes) const {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), size);
  const size_t spare = 64 - 8 * size;
  if (kind == Kind::boolean) return bits != 0 ? 1 : 0;
  if (kind == Kind::unsigned_integer) return static_cast<long double>(bits);
  if (kind == Kind::signed_integer) return static_cast<long double>(static_cast<int64_t>(bits << spare) >> spare);
  if (size == 2) return small_float(kind).decode(bits);
  return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

std::string ElementType::parse(std::string_view text) const {
  if (kind == Kind::boolean && (text == "true" || text == "false")) return encode(text == "true" ? 1 : 0);
  return encode(parse_value(text));
}

std::string ElementType::format(std::string_view bytes) const {
  const long double value = decode(bytes);
  if (is_integer()) return value < 0 ? concat(static_cast<int64_t>(value)) : concat(static_cast<uint64_t>(value));
  std::array<char, 32> digits{};
  const auto end = size == 8 ? std::to_chars(digits.begin(), digits.end(), static_cast<double>(value))
                             : std::to_chars(digits.begin(), digits.end(), static_cast<float>(value));
  return {digits.data(), end.ptr};
}

long double parse_value(std::string_view text) {
  // The program never sets a locale, so the decimal mark is a point.
  const std::string whole(text);
  char* end = nullptr;
  const long double value = std::strtold(whole.c_str(), &end);
  const std::string_view rest = end;
  if (end == whole.c_str() || (!rest.empty() && rest != "f"))
    throw Error(ErrorKind::usage, concat("'", text, "' is not a number"));
  return value;
}

}  // namespace whittle::cli
