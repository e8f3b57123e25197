#include "compile/sliced_program.hpp"

#include <algorithm>

#include "compile/preprocessor.hpp"
#include "slice/lexer.hpp"
#include "slice/writer.hpp"
#include "support/text.hpp"

namespace whittle::compile {

slice::SourceAligner aligner_for(const Job& job) {
  return slice::SourceAligner([&job](const std::string& file) -> std::optional<std::string> {
    if (file == job.name()) return job.source;
    if (const auto header = job.headers.find(file); header != job.headers.end()) return header->second;
    try {
      return read_file(file);
    } catch (const std::system_error&) {
      return std::nullopt;  // The built-in header, or a name from a #line.
    }
  });
}

toolkit::Program sliced_program(const Job& job, const ParsedSource& parsed, const slice::Slice& slice) {
  toolkit::Program program{
      .name = job.name(), .options = job.code_options(), .name_expressions = parsed.name_expressions()};
  program.options.emplace_back(kSkipBuiltinHeader);
  for (const std::string& macro : job.options.macros) {
    if (macro.starts_with("-D__NV_")) program.options.push_back(macro);  // The compiler proper tests some of these.
  }
  slice::SourceAligner aligner = aligner_for(job);
  const bool records_columns = job.effective.line_info || job.effective.debug;
  program.source = slice::write_slice(parsed.unit(), slice, records_columns ? &aligner : nullptr);
  return program;
}

std::string standalone_text(const slice::Unit& unit, const slice::Slice& slice) {
  slice::Slice builtin_part = slice;
  slice::Slice rest = slice;
  for (size_t id = 0; id < slice.size(); ++id) {
    (unit.pieces[id].origin <= slice::Origin::builtin ? rest : builtin_part)[id] = {};
  }
  slice::Unit builtin_unit = unit;
  std::erase_if(builtin_unit.pieces, [](const slice::Piece& piece) { return piece.origin > slice::Origin::builtin; });
  builtin_unit.lasting_pragmas.clear();
  return concat("#ifndef __device__\n", slice::write_slice(builtin_unit, builtin_part), "#endif\n",
                slice::write_slice(unit, rest));
}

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

std::vector<FileTokens> count_tokens(const slice::Unit& unit, const slice::Slice& slice) {
  std::vector<FileTokens> counts;
  counts.reserve(unit.files.size());
  for (const std::string& file : unit.files) counts.push_back({.file = file});
  for (size_t id = 0; id < unit.pieces.size(); ++id) {
    const slice::Piece& piece = unit.pieces[id];
    if (piece.file >= counts.size() || piece.form == slice::Form::scope_open || piece.form == slice::Form::scope_close)
      continue;
    counts[piece.file].before += piece.tokens;
    if (slice[id].is_kept()) counts[piece.file].after += piece.tokens;
  }
  std::erase_if(counts, [](const FileTokens& count) { return count.before == 0; });
  return counts;
}

}  // namespace whittle::compile
