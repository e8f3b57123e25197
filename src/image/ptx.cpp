#include "image/ptx.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "support/text.hpp"

namespace whittle::image {
namespace {

bool in_symbol(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$';
}

/// Returns the first word that is not a directive, a number or part of a function's return value.
std::string_view defined_symbol(std::string_view line) {
  if (contains(line, ".func") && trim(after(line, ".func")).starts_with('(')) line = after(line, ")");
  if (contains(line, ".attribute(")) line = after(line, ")");
  for (const std::string_view word : split(line, ' ')) {
    if (word.empty()) continue;
    const bool is_directive_or_number = word[0] == '.' || (word[0] >= '0' && word[0] <= '9');
    if (!is_directive_or_number) return next_symbol(word, 0);
  }
  return {};
}

}  // namespace

std::string_view next_symbol(std::string_view text, size_t from) {
  const auto* const begin = std::find_if(text.begin() + from, text.end(), in_symbol);
  return {begin, std::find_if_not(begin, text.end(), in_symbol)};
}

std::vector<PtxDefinition> read_definitions(std::string_view ptx) {
  using Kind = PtxDefinition::Kind;
  std::vector<PtxDefinition> definitions;
  const std::vector<std::string_view> lines = split(ptx, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view head = lines[i];
    if (!head.starts_with('.')) continue;
    const std::string_view directives = before(head, "=");
    const bool is_entry = contains(directives, ".entry ");
    if (!is_entry && !contains(directives, ".func ")) {
      if (contains(directives, ".global ") || contains(directives, ".const ") || contains(directives, ".shared ")) {
        definitions.push_back({Kind::variable, defined_symbol(head), head});
      }
      continue;
    }
    while (i + 1 < lines.size() && !lines[i].starts_with('{') && !lines[i].ends_with(';')) ++i;
    if (!lines[i].starts_with('{')) continue;  // This is only a prototype.
    // Inline assembly may put its own braces at the start of a line.
    for (ptrdiff_t depth = 1; depth > 0 && i + 1 < lines.size();) {
      const std::string_view code = before(lines[++i], "//");
      depth += std::ranges::count(code, '{') - std::ranges::count(code, '}');
    }
    definitions.push_back(
        {is_entry ? Kind::entry : Kind::function, defined_symbol(head), {head.begin(), lines[i].end()}});
  }
  return definitions;
}

std::string without_unit_names(std::string symbol) {
  for (const std::string_view mark : {"_INTERNAL_", "_GLOBAL__N_"}) {
    for (size_t at = symbol.find(mark); at != std::string::npos && at > 0; at = symbol.find(mark, at)) {
      const size_t digits = symbol.find_last_not_of("0123456789", at - 1) + 1;
      const size_t length =
          parse_number<size_t>(std::string_view(symbol).substr(digits, at - digits)).value_or(mark.size());
      symbol.replace(digits, at - digits + length, "<unit>");
      at = digits;
    }
  }
  return symbol;
}

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, &status),
                                                    std::free);
  return name ? name.get() : symbol;
}

}  // namespace whittle::image
