#include "headers/path_dependence.hpp"

#include <algorithm>
#include <array>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"
#include "whittle/diagnostic.hpp"

namespace whittle::headers {
namespace {

/// Tells whether the file was found through an absolute -I folder, and so stays put when the source moves.
bool is_in_include_folder(const std::string& file, const cache::SourcePaths& paths) {
  const auto holds_file = [&file](const std::string& folder) {
    return folder.starts_with('/') && file.starts_with(path_in(folder, ""));
  };
  const bool moves_with_source = file == paths.source_name || holds_file(paths.folders[0]);
  return !moves_with_source && std::any_of(paths.folders.begin() + 1, paths.folders.end(), holds_file);
}

}  // namespace

std::set<std::string> spelled_file_names(std::string_view text, const slice::Unit& unit) {
  const std::vector<std::string_view> all(unit.files.begin(), unit.files.end());
  std::vector<std::string_view> bare = all;
  std::erase_if(bare, [](std::string_view file) { return contains(file, "/"); });
  std::set<std::string> spelled;
  slice::Lexer lexer(text);
  for (slice::Lexeme word = lexer.next(); !word.at_end(); word = lexer.next()) {
    if (word.starts_directive()) lexer.rest_of_line();
    if (word.text == "__builtin_FILE" || word.text == "__builtin_source_location")
      return {unit.files.begin(), unit.files.end()};
    if (word.kind != slice::LexemeKind::string) continue;
    // A macro may have made __FILE__ a string once more, with other tokens around it.
    std::string content = slice::unquote(word.text);
    if (const size_t inner = content.find('"'); inner != std::string::npos)
      content += slice::unquote(content.substr(inner));
    for (const std::string_view file : contains(content, "/") ? all : bare) {
      if (contains(content, file)) spelled.emplace(file);
    }
  }
  return spelled;
}

bool may_spell_paths(const slice::SourceScanner& scanner) {
  constexpr std::array<std::string_view, 5> kPathGivers{"__FILE__", "__BASE_FILE__", "assert", "__builtin_FILE",
                                                        "__builtin_source_location"};
  return std::ranges::any_of(kPathGivers, [&scanner](std::string_view name) { return scanner.spells(name); });
}

std::optional<Digest> required_paths(const TranslationUnit& input, const std::set<std::string>& paths_in_code,
                                     std::string_view log) {
  const auto names_a_file = [](const Diagnostic& diagnostic) { return !diagnostic.file.empty(); };
  const bool log_spells_paths = std::ranges::any_of(parse_diagnostics(log), names_a_file);
  if (input.code_holds_paths() || log_spells_paths) return input.paths.digest();
  if (paths_in_code.empty()) return std::nullopt;
  const auto stays_put = [&input](const std::string& file) { return is_in_include_folder(file, input.paths); };
  // Any log rules a move out, because the notes of a warning may name any file.
  const bool source_may_move = log.empty() && std::ranges::all_of(paths_in_code, stays_put);
  return source_may_move ? input.paths.include_digest() : input.paths.digest();
}

}  // namespace whittle::headers
