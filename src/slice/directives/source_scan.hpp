#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "slice/directives/vocabulary.hpp"
#include "slice/syntax/lexer.hpp"
#include "slice/syntax/names.hpp"

namespace whittle::slice {

/// A header that a file may look for. Conditions are not evaluated, so some are never sought.
struct HeaderLookup {
  std::string name;  ///< Empty where a macro supplies it.
  bool is_quoted = false;
  bool is_probe = false;  ///< By __has_include, for which it matters only whether the header exists.
  bool is_next = false;   ///< By #include_next, which starts in the middle of the search.
};

/// Tells what some files hold that could mean something else once it has been preprocessed and is compiled again.
struct PreprocessingHazards {
  /// Each of these names has a #pragma in the parentheses after it. If it is a macro, the preprocessor drops the
  /// pragma.
  std::vector<std::string> callers_around_pragmas;
  bool has_trigraph = false;

  friend void fields(auto& archive, PreprocessingHazards& h) { archive(h.callers_around_pragmas, h.has_trigraph); }
};

/// Reads source files as they are, without preprocessing, for what their preprocessing can depend on.
class SourceScanner {
 public:
  /// Returns the file's number, counted from 0. Only files `in_vocabulary` add their names to it.
  size_t add(std::string_view text, bool in_vocabulary);

  /// By file number.
  std::vector<std::vector<HeaderLookup>> lookups() const;
  /// Returns whatever looks like a header's name in a macro or its arguments. `#include MACRO` may lead to any of them.
  std::vector<std::string> defined_header_names() const;
  Vocabulary vocabulary() const;
  /// Whether any file at all spells the name.
  bool spells(std::string_view name) const;
  bool renumbers_lines() const { return renumbers_lines_; }
  /// Tells whether a file has an effect that a list of macros does not show rightly: that of #assert, of
  /// `_Pragma("once")`, or of a macro whose name has two spellings.
  bool defeats_macro_list() const { return defeats_macro_list_; }
  /// Tells whether NVRTC, under the standard of this year, may cut a file into other tokens and so see other names.
  bool may_have_misread(int year) const { return year < needed_standard_; }
  const PreprocessingHazards& hazards() const { return hazards_; }

 private:
  /// This is an #if, an #elif, a #define, or an #include whose name a macro supplies.
  struct Expression {
    size_t file;
    std::string text;
  };

  void add_directive(std::string_view text, const std::vector<Lexeme>& words, bool in_vocabulary);
  void add_definition(const std::vector<Lexeme>& words);
  bool may_be_macro(std::string_view name) const;
  NameId note(const Lexeme& word, bool in_vocabulary);

  NameTable names_;
  std::vector<uint8_t> roles_ = std::vector<uint8_t>(names_.size());
  std::vector<NameId> code_;  ///< The names and parentheses outside directives.
  std::vector<std::vector<HeaderLookup>> includes_;
  std::vector<Expression> expressions_;
  int needed_standard_ = 0;
  bool renumbers_lines_ = false;
  PreprocessingHazards hazards_;
  bool defeats_macro_list_ = false;
  bool leaves_arguments_open_ = false;
};

}  // namespace whittle::slice
