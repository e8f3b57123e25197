#include "header_checks.hpp"

#include <map>
#include <set>
#include <span>

#include "headers/preprocessor.hpp"
#include "slice/directives/macros.hpp"
#include "slice/directives/prelude.hpp"
#include "slice/directives/source_scan.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::clang_tool {
namespace {

constexpr std::string_view kRemedy = "; compile with that, or run whittle-clang trim again";

/// NVRTC's options and version show in these macros.
const std::set<std::string, std::less<>> kOptionMacros{"__CUDACC_VER_MAJOR__",
                                                       "__CUDACC_VER_MINOR__",
                                                       "__CUDACC_VER_BUILD__",
                                                       "__CUDA_ARCH__",
                                                       "__CUDA_ARCH_SPECIFIC__",
                                                       "__CUDA_ARCH_FAMILY_SPECIFIC__",
                                                       "__CUDA_ARCH_FEAT_SM90_ALL",
                                                       "__cplusplus",
                                                       "__CUDACC_RDC__",
                                                       "__CUDACC_DEBUG__",
                                                       "__CUDACC_EWP__",
                                                       "__CUDACC_RTC_INT128__",
                                                       "__CUDACC_RTC_FLOAT128__",
                                                       "__CUDACC_RTC_MINIMAL__"};

/// Adds the names that a file's conditions test. Reserved names belong to the libraries and are skipped, except for
/// NVIDIA's switches.
void add_tested_names(std::string_view text, std::set<std::string>& names) {
  slice::Lexer lexer(text);
  for (slice::Lexeme first = lexer.next(); !first.at_end(); first = lexer.next()) {
    const std::vector<slice::Lexeme> words = lexer.rest_of_line();
    if (!first.starts_directive() || words.empty() || !contains(words[0].text.substr(0, 4), "if")) continue;
    for (const slice::Lexeme& word : std::span(words).subspan(1)) {
      const bool is_open = !word.text.starts_with('_') || word.text.starts_with("__CUDA_NO_");
      const bool is_operator =
          contains(" defined and or not not_eq bitand bitor xor compl ", concat(" ", word.text, " "));
      if (word.is_identifier() && is_open && !is_operator) names.emplace(word.text);
    }
  }
}

std::string require(const std::string& condition, const std::string& what) {
  return concat("#if !(", condition, ")\n#error ", slice::quote(concat("this header is for ", what, kRemedy)),
                "\n#endif\n");
}

std::string require_value(const std::string& name, std::string_view value) {
  const std::string what = concat(name, "=", value);
  if (parse_number<long long>(before(value, "L")))
    return require(concat("defined(", name, ") && ", name, " + 0 == ", value), what);
  // The preprocessor compares only numbers.
  return concat(require(concat("defined(", name, ")"), what), "static_assert(__whittle_same(__WHITTLE_TEXT(", name,
                "), __WHITTLE_TEXT(", value, ")), ", slice::quote(concat("this header is for ", what, kRemedy)),
                ");\n");
}

}  // namespace

std::string header_checks(const headers::TranslationUnit& input, const toolkit::Nvrtc& nvrtc) {
  const slice::Prelude prelude = slice::find_prelude(input.source);
  toolkit::Program program = input.stock_program();
  program.source = input.source.substr(0, prelude.length) + "\n";
  std::set<std::string> tested;
  slice::SourceScanner headers;
  const auto read = [&](std::string_view text) {
    add_tested_names(text, tested);
    headers.add(text, true);
  };
  read(nvrtc.builtin_header());
  add_tested_names(program.source, tested);
  for (const std::string& file : headers::list_files_and_macros(nvrtc, program).files) read(read_file(file));

  // The source's own directives and the built-in header may come before this header or after it.
  const std::string at_start =
      headers::list_files_and_macros(nvrtc, {.source = "\n", .name = "probe.cu", .options = input.code_options()})
          .macros;
  for (const std::string& name : slice::MacroTable("", concat(at_start, "\n", program.source), {}).names())
    tested.erase(name);
  tested.erase("NULL");

  std::string checks;
  for (const std::string& name : kOptionMacros) {
    const std::string_view value = before(after(at_start, concat("#define ", name, " ")), "\n");
    checks += contains(at_start, concat("#define ", name, " "))
                  ? require_value(name, trim(value))
                  : require(concat("!defined(", name, ")"), "a compile without " + name);
  }
  std::map<std::string, std::string> defines;
  for (const std::string& option : input.requested.macros) {
    const std::string name(before(option.substr(2), "="));
    defines[name] = contains(option, "=") ? after(option, "=") : "1";
    if (option.starts_with("-U")) defines.erase(name);
  }
  const slice::Vocabulary vocabulary = headers.vocabulary();
  for (const auto& [name, value] : defines) {
    const std::string bare(before(name, "("));
    if (tested.erase(bare) == 0 && !vocabulary.spells(bare)) continue;
    checks += bare == name ? require_value(name, value) : require(concat("defined(", bare, ")"), name);
  }
  for (const std::string& name : tested) {
    checks += concat("#ifdef ", name, "\n#error \"this header is for a compile without ", name, "\"\n#endif\n");
  }
  if (!contains(checks, "__whittle_same")) return checks;
  return "#define __WHITTLE_TEXT_OF(...) #__VA_ARGS__\n#define __WHITTLE_TEXT(...) __WHITTLE_TEXT_OF(__VA_ARGS__)\n"
         "__attribute__((device)) constexpr bool __whittle_same(const char* a, const char* b) {\n"
         "  return *a == *b && (*a == 0 || __whittle_same(a + 1, b + 1));\n}\n" +
         checks;
}

}  // namespace whittle::clang_tool
