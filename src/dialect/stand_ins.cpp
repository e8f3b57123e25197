#include "dialect/stand_ins.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include "headers/embedded.hpp"
#include "slice/directives/source_scan.hpp"
#include "support/text.hpp"

namespace whittle::dialect {
namespace {

using headers::embedded_headers;
using headers::kOwnHeaderFolder;

/// nvcc includes these, or headers that include them, before every file.
constexpr std::array<std::string_view, 10> kImplicitHeaders{"stddef.h",  "stdint.h",   "limits.h", "math.h",
                                                            "stdlib.h",  "string.h",   "stdio.h",  "time.h",
                                                            "algorithm", "sys/types.h"};

#ifdef __aarch64__
constexpr std::string_view kProcessorMacro = "#define __aarch64__ 1\n";
#else
constexpr std::string_view kProcessorMacro = "#define __x86_64__ 1\n#define __amd64__ 1\n";
#endif

const slice::Vocabulary& implicit_vocabulary() {
  static const slice::Vocabulary vocabulary = [] {
    slice::SourceScanner scanner;
    for (const std::string_view header : kImplicitHeaders) scanner.add(embedded_headers().at(header), true);
    return scanner.vocabulary();
  }();
  return vocabulary;
}

using Words = std::vector<slice::Lexeme>;

/// Matches `name =`, and `type name;` unless that is a using-directive or a return statement.
bool looks_declared(const Words& words, size_t name) {
  if (words[name + 1].text == "=") return true;
  const bool follows_type = words[name - 1].is_identifier() && words[name - 1].text != "return";
  return words[name + 1].text == ";" && follows_type && words[name - 2].text != "using";
}

/// Matches `std::name`, but not `cuda::std::name`.
bool is_member_of_std(const Words& words, size_t name) {
  const bool is_in_cuda = name >= 4 && words[name - 4].text == "cuda";
  return words[name - 2].text == "std" && words[name - 1].text == "::" && !is_in_cuda;
}

/// Tells whether an implicit header declares `name` as a type, which an #undef cannot take back.
bool declares_type(std::string_view header, std::string_view name) {
  if (header == "stdint.h") {
    static const std::regex kIntegerType("u?int((_least|_fast)?(8|16|32|64)|ptr|max)_t");
    return name.ends_with("_t") && std::regex_match(name.begin(), name.end(), kIntegerType);
  }
  return header == "sys/types.h" && (name == "uint" || name == "ulong" || name == "ushort" || name == "ssize_t");
}

/// A stand-in lists each name as a macro's argument. One entry also covers a trait's `_v` and `_t` forms.
bool offers_standard_name(std::string_view header, std::string_view name) {
  const std::string_view text = embedded_headers().at(header);
  const bool has_suffix = name.ends_with("_v") || name.ends_with("_t");
  const std::string_view stem = name.substr(0, name.size() - (has_suffix ? 2 : 0));
  return contains(text, concat("(", name, ")")) || contains(text, concat("(", stem, ")"));
}

/// Collects the names that the user's files give a meaning of their own, as `typedef ... uint;` or `float M_PI = ...`
/// does.
class UserNames {
 public:
  void add(std::string_view text) {
    const std::string padded = concat("; ;\n", text);  // Every word then has two before it.
    const std::vector<slice::Lexeme> words = slice::lex(padded);
    for (size_t i = 2; i + 1 < words.size(); ++i) {
      if (words[i].is_identifier() && looks_declared(words, i)) names_.emplace(words[i].text);
      opens_std_ |= words[i].text == "std" && words[i - 1].text == "namespace" && words[i + 1].text == "{";
      asks_for_gcc_ |= words[i].text.starts_with("__GNU");
      if (is_member_of_std(words, i)) standard_names_.emplace(words[i].text);
    }
  }

  /// Returns the text that comes before the source. It leaves out whatever would clash with the user's own names.
  std::string implicit_header() const {
    std::string text = concat(kProcessorMacro, asks_for_gcc_ ? "#define WHITTLE_AS_GCC\n" : "", "#include \"",
                              kOwnHeaderFolder, "nvcc/with_stand_ins.h\"\n");
    for (const std::string_view header : kImplicitHeaders) {
      const auto clashes = [header](const std::string& name) { return declares_type(header, name); };
      if (std::ranges::none_of(names_, clashes)) text += concat("#include \"", kOwnHeaderFolder, header, "\"\n");
    }
    // nvcc's headers bring these along too. They come from libcu++, which costs time, so only where they are used.
    for (const std::string_view header : {"limits", "type_traits", "utility"}) {
      const auto is_offered = [header](std::string_view name) { return offers_standard_name(header, name); };
      if (!opens_std_ && std::ranges::any_of(standard_names_, is_offered))
        text += concat("#include \"", kOwnHeaderFolder, header, "\"\n");
    }
    for (const std::string& name : names_) {
      if (implicit_vocabulary().defines(name)) text += concat("#undef ", name, "\n");
    }
    return text;
  }

 private:
  std::set<std::string> names_;
  std::set<std::string> standard_names_;  ///< The user spells these after `std::`.
  bool opens_std_ = false;                ///< The user may have defined those names.
  bool asks_for_gcc_ = false;
};

}  // namespace

void use_stand_ins(headers::TranslationUnit& input, const headers::UserHeaders& user_headers) {
  input.has_stand_ins = true;
  UserNames user_names;
  user_names.add(input.source);
  for (const auto& [name, text] : input.headers) {
    if (!input.own_headers.contains(name)) user_names.add(text);
  }
  for (const auto& header : user_headers.texts) user_names.add(header.second);

  const auto offer = [&](const std::string& name, const std::string& text) {
    const auto holds_it = [&name](const std::string& folder) { return stamp_of(path_in(folder, name)).has_value(); };
    if (!user_headers.spellings.contains(name) && std::ranges::none_of(input.requested.include_dirs, holds_it))
      input.add_own_header(name, text);
  };
  for (const auto& [name, text] : embedded_headers()) {
    if (name == "intrinsics.h" || name == "empty.txt" || name.starts_with("nvcc/")) continue;
    const std::string forward = concat("#include \"", kOwnHeaderFolder, name, "\"\n");
    input.add_own_header(concat(kOwnHeaderFolder, name), std::string(text));
    offer(std::string(name), forward);
    if (name.ends_with(".h") && !contains(name, "/")) offer(concat("c", before(name, ".")), forward);
  }
  for (const std::string_view line : split(embedded_headers().at("empty.txt"), '\n')) {
    for (const std::string_view name : split(line, ' ')) offer(std::string(name), "\n");
  }
  const std::string implicit = concat(kOwnHeaderFolder, "implicit.h");
  input.add_own_header(implicit, user_names.implicit_header());
  input.options.pre_includes.insert(input.options.pre_includes.begin(), implicit);
}

}  // namespace whittle::dialect
