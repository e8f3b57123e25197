#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "slice/syntax/source_text.hpp"

namespace whittle::slice {

/// Nearly every kernel uses these macros of the built-in header.
inline constexpr std::array<std::string_view, 9> kQualifiers{"__global__",      "__device__",   "__host__",
                                                             "__shared__",      "__constant__", "__managed__",
                                                             "__forceinline__", "__noinline__", "__grid_constant__"};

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
  /// Returns the lines that define, change or remove the macro, or empty text if the headers leave it alone.
  std::string_view directives_for(std::string_view name) const;
  std::vector<std::string> names() const;
  /// The directives that the preprocessing of `texts` can depend on.
  Needed needed_by(const std::vector<std::string_view>& texts) const;

  friend void fields(auto& archive, MacroTable& table) { archive(table.names_, table.text_, table.spans_); }

 private:
  void add(std::string_view name, std::string_view directives);

  NameTable names_;
  std::string text_;
  std::vector<TextSpan> spans_;  ///< By NameId.
};

}  // namespace whittle::slice
