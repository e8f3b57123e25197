#include "batch.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

constexpr size_t kMostVariants = 65536;

/// A comma inside brackets belongs to its value, as in `T=pair<int,int>,float`.
std::vector<std::string> definitions_of(const std::string& sweep) {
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
  for (std::string& value : values) value = concat(name, "=", trim(value));
  return values;
}

std::string as_file_name(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '=' && c != '.' && c != '-' && c != '+'; }, '_');
  return text;
}

}  // namespace

std::vector<Variant> expand_batch(const Request& common, const std::vector<std::string>& files,
                                  const std::vector<std::string>& sweeps) {
  std::vector<Variant> variants;
  for (const std::string& file : files) {
    Request request = common;
    request.file = file;
    request = with_standard_input(std::move(request));
    variants.push_back({request, {}, request.file, std::filesystem::path(request.file).stem()});
  }
  std::set<std::string, std::less<>> defined;
  for (const std::string& define : common.defines) defined.emplace(before(define, "="));
  for (const std::string& sweep : sweeps) {
    const std::vector<std::string> definitions = definitions_of(sweep);
    if (const std::string_view name = before(definitions[0], "="); !defined.emplace(name).second)
      throw Error(ErrorKind::usage, concat(name, " is both swept and given otherwise"));
    if (variants.size() * definitions.size() > kMostVariants)
      throw Error(ErrorKind::usage, concat("a sweep has at most ", kMostVariants, " variants"));
    for (const Variant& base : std::exchange(variants, {})) {
      for (const std::string& definition : definitions) {
        Variant& variant = variants.emplace_back(base);
        variant.request.defines.push_back(definition);
        variant.swept.push_back(definition);
        variant.label += " " + definition;
        variant.stem += "." + as_file_name(definition);
      }
    }
  }
  std::map<std::string_view, std::string_view> labels;
  for (const Variant& variant : variants) {
    if (const auto [other, is_new] = labels.emplace(variant.stem, variant.label); !is_new)
      throw Error(ErrorKind::usage,
                  concat("'", other->second, "' and '", variant.label, "' would have the same output"));
  }
  return variants;
}

}  // namespace whittle::cli
