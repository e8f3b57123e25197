#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace whittle::cli {

/// The type of a scalar argument or of a buffer's elements.
struct ElementType {
  enum class Kind { signed_integer, unsigned_integer, boolean, floating_point, brain_float };

  Kind kind = Kind::floating_point;
  size_t size = 4;
  size_t lanes = 1;  ///< This is 4 for a float4.

  bool operator==(const ElementType&) const = default;

  /// Reads a C++ type without its pointer, such as "const unsigned int" or "__half2".
  static std::optional<ElementType> from_cpp(std::string_view type);
  /// Reads a name such as "f32", "u8" or "bf16".
  static std::optional<ElementType> from_name(std::string_view name);
  std::string name() const;
  bool is_integer() const { return kind < Kind::floating_point; }

  /// Returns the bytes of one value. Throws a usage Error if it is not a number or does not fit.
  std::string encode(long double value) const;
  std::string parse(std::string_view text) const;
  /// A long double holds every value of every type exactly.
  long double decode(std::string_view bytes) const;
  std::string format(std::string_view bytes) const;

  /// Calls `work` with a zero of the host's type that has the same bits, for loops that must be fast. Returns false
  /// for a type that the host lacks.
  template <class Work>
  bool with_host_type(const Work& work) const {
    const auto call_if = [&](Kind wanted, auto zero) {
      if (kind != wanted || size != sizeof zero) return false;
      work(zero);
      return true;
    };
    const auto call_any = [&](Kind wanted, auto... zeros) { return (call_if(wanted, zeros) || ...); };
    return call_any(Kind::floating_point, float{}, double{}) ||
           call_any(Kind::signed_integer, int8_t{}, int16_t{}, int32_t{}, int64_t{}) ||
           call_any(Kind::unsigned_integer, uint8_t{}, uint16_t{}, uint32_t{}, uint64_t{});
  }
};

/// Reads a decimal number, or a hexadecimal one after 0x. Throws a usage Error.
long double parse_value(std::string_view text);

}  // namespace whittle::cli
