#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace whittle {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Strings, characters and integers, joined. Unlike a stream, it ignores the locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string result;
  const auto append = [&result]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      result += std::to_string(part);
    } else {
      result += part;
    }
  };
  (append(parts), ...);
  return result;
}

template <class Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string result;
  std::string_view pending;
  for (const auto& part : parts) {
    result += concat(pending, part);
    pending = separator;
  }
  return result;
}

/// The number that the whole of `text` spells.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

/// The parts between separators, empty ones included. Empty text has none.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Of ASCII letters.
std::string to_lower(std::string text);
std::string_view trim(std::string_view text);
/// The text after the first `marker`, or empty.
std::string_view after(std::string_view text, std::string_view marker);
/// The text before the first `marker`, or all of it.
std::string_view before(std::string_view text, std::string_view marker);
/// An environment variable, or empty.
std::string_view environment(const char* name);
/// `given`, or if that is empty, the environment variable. "none" in either gives empty.
std::string setting(std::string_view given, const char* variable);

}  // namespace whittle
