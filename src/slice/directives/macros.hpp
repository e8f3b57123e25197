#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "slice/syntax/source_text.hpp"

namespace whittle::slice {

/// The macros that some headers leave defined, as directives that recreate them.
class MacroTable {
 public:
  MacroTable() = default;
  /// Both arguments are lists of #define lines: those in force before the headers, and those after.
  /// Names in `left_out` are the caller's to define.
  MacroTable(std::string_view before, std::string_view after, const std::vector<std::string>& left_out);

  struct Needed {
    std::string directives;
    /// The texts may depend on more than macros: on files through __has_include, or on what the preprocessor has
    /// counted or pushed.
    bool needs_more = false;
  };
  /// Whether the headers define, change or remove a macro of this name.
  bool has(std::string_view name) const {
    const NameId id = names_.find(name);
    return id < spans_.size() && spans_[id].end != 0;
  }
  /// The directives that the preprocessing of `texts` can depend on.
  Needed needed_by(const std::vector<std::string_view>& texts) const;

  friend void fields(auto& archive, MacroTable& table) { archive(table.names_, table.text_, table.spans_); }

 private:
  void add(std::string_view name, std::string_view directives);

  NameTable names_;
  std::string text_;
  std::vector<TextSpan> spans_;  ///< By NameId.
};

/// The names in a list of #define lines.
std::vector<std::string> macro_names(std::string_view list);

}  // namespace whittle::slice
