#include "sweep_flag.hpp"

#include <algorithm>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::cli {

Sweep read_sweep(const std::string& sweep) {
  const std::string_view name = trim(before(sweep, "="));
  std::vector<std::string> values(1);
  int depth = 0;
  const std::string_view list = after(sweep, "=");
  for (size_t i = 0; i < list.size(); ++i) {
    const char c = list[i];
    const bool is_shift = list.substr(i).starts_with("<<") || (i > 0 && list.substr(i - 1).starts_with("<<"));
    const bool opens_bracket = contains("([{<", {&c, 1}) && !is_shift;
    const bool closes_bracket = contains(")]}>", {&c, 1}) && depth > 0;
    if (opens_bracket) ++depth;
    if (closes_bracket) --depth;
    if (c == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  const std::vector<slice::Lexeme> words = slice::lex(name);
  const auto is_blank = [](const std::string& value) { return trim(value).empty(); };
  const bool is_macro_name = words.size() == 1 && words[0].is_identifier();
  if (!is_macro_name || depth != 0 || std::ranges::any_of(values, is_blank)) {
    throw Error(ErrorKind::usage,
                concat("'", sweep, "' is no sweep; write one like TILE=16,32,64, with a comparison in parentheses"));
  }
  Sweep result{std::string(name)};
  for (const std::string& value : values) result.values.emplace_back(std::string(trim(value)));
  return result;
}

}  // namespace whittle::cli
