#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace whittle {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Joins strings, characters and integers. Unlike a stream, it ignores the locale.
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

/// Returns the number that the whole of `text` spells, or nothing.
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

/// Returns the parts between separators, empty ones included. Empty text has no parts.
std::vector<std::string_view> split(std::string_view text, char separator);
/// This changes only ASCII letters.
std::string to_lower(std::string text);
std::string_view trim(std::string_view text);
/// Returns the text after the first `marker`, or empty text if there is no marker.
std::string_view after(std::string_view text, std::string_view marker);
/// Returns the text before the first `marker`, or all of it if there is no marker.
std::string_view before(std::string_view text, std::string_view marker);
/// Returns an environment variable's value, or empty text if it is not set.
std::string_view environment(const char* name);
/// Returns `given`, or if that is empty, the environment variable. "none" in either gives empty text.
std::string setting(std::string_view given, const char* variable);

}  // namespace whittle
