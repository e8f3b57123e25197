#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "slice/syntax/lexer.hpp"

namespace whittle::slice {

struct SourcePosition {
  uint32_t line = 0;    ///< From 1.
  uint32_t column = 0;  ///< From 0.
  bool is_expansion = false;
  bool is_guess = false;  ///< It comes from a macro that follows another, so either could have made it.

  bool operator==(const SourcePosition&) const = default;
};

/// Finds where the tokens of a preprocessed line stood in their source, which expanding macros hides.
/// As in the compiler, what a macro expands to stands where the macro's name did.
class SourceAligner {
 public:
  using ReadSource = std::function<std::optional<std::string>(const std::string& file)>;

  explicit SourceAligner(ReadSource read) : read_(std::move(read)) {}

  /// A position for each token. Empty where the source cannot be read or does not match.
  std::vector<SourcePosition> align(const std::string& file, uint32_t line, const std::vector<Lexeme>& tokens);
  /// Without its line break.
  std::optional<std::string_view> source_line(const std::string& file, uint32_t line);

 private:
  struct Source {
    std::string text;
    std::vector<size_t> line_starts;
    std::vector<Lexeme> tokens;
    std::vector<SourcePosition> positions;
  };

  const Source& source(const std::string& file);

  ReadSource read_;
  std::unordered_map<std::string, Source> sources_;
};

}  // namespace whittle::slice
