#include "headers/exact_header.hpp"

#include <algorithm>

#include "headers/preprocessor.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::headers {
namespace {

constexpr std::string_view kTitle = "// Whittle exact header, format 1";
constexpr std::string_view kOptions = "\n// Options:";
constexpr std::string_view kReplaces = "\n// Replaces:";
constexpr std::string_view kNameInMemory = "whittle/exact.h";

std::string write_list(std::string_view heading, const std::vector<std::string>& values) {
  std::string line(heading);
  for (const std::string& value : values) line += concat(" ", slice::quote(value));
  return line;
}

std::vector<std::string> read_list(std::string_view header, std::string_view heading) {
  std::vector<std::string> values;
  for (const slice::Lexeme& word : slice::lex(before(after(header, heading), "\n"))) {
    if (word.kind == slice::LexemeKind::string) values.push_back(slice::unquote(word.text));
  }
  return values;
}

}  // namespace

std::string write_label(const ExactLabel& label) {
  return concat(kTitle, write_list(kOptions, label.options), write_list(kReplaces, label.replaces), "\n");
}

void use_exact_header(TranslationUnit& input, std::string_view header, const std::string& path) {
  header = clean_source(header, path);
  if (trim(before(header, "\n")) != kTitle) {
    throw Error(ErrorKind::usage,
                concat("'", path, "' is no exact header of format 1; make one with whittle-clang trim"));
  }
  const std::vector<std::string> options = read_list(header, kOptions);
  if (!std::ranges::is_permutation(options, input.code_options())) {
    throw Error(ErrorKind::usage, concat("'", path, "' is for '", join(options, " "), "', not for '",
                                         join(input.code_options(), " "), "'; run whittle-clang trim again"));
  }
  for (const std::string& replaced : read_list(header, kReplaces)) input.headers[replaced] = "\n";
  input.headers[std::string(kNameInMemory)] = header;
  input.options.pre_includes.emplace(input.options.pre_includes.begin(), kNameInMemory);
  input.options.macros.emplace_back(kSkipBuiltinHeader);
}

}  // namespace whittle::headers
