#include "headers/sliced_program.hpp"

#include <algorithm>

#include "headers/preprocessor.hpp"
#include "slice/emit/writer.hpp"
#include "support/text.hpp"

namespace whittle::headers {

slice::SourceAligner aligner_for(const TranslationUnit& input) {
  return slice::SourceAligner([&input](const std::string& file) -> std::optional<std::string> {
    if (file == input.name()) return input.source;
    if (const auto header = input.headers.find(file); header != input.headers.end()) return header->second;
    try {
      return read_file(file);
    } catch (const std::system_error&) {
      return std::nullopt;  // This is the built-in header, or a name from a #line.
    }
  });
}

std::vector<std::string> sliced_options(const TranslationUnit& input) {
  std::vector<std::string> options = input.code_options();
  options.emplace_back(kSkipBuiltinHeader);
  for (const std::string& macro : input.options.macros) {
    if (is_for_compiler_proper(macro)) options.push_back(macro);
  }
  return options;
}

bool needs_alignment(const TranslationUnit& input, const slice::Unit& unit, const slice::Slice& slice) {
  return input.requested.line_info || input.requested.debug || slice::asks_for_source_positions(unit, slice);
}

toolkit::Program sliced_program(const TranslationUnit& input, const ParsedSource& parsed, const slice::Slice& slice,
                                bool aligns) {
  toolkit::Program program{
      .name = input.name(), .options = sliced_options(input), .name_expressions = parsed.name_expressions()};
  slice::SourceAligner aligner = aligner_for(input);
  slice::Slice written = slice;
  if (!parsed.unbalanced_body().empty())
    std::fill(written.begin() + std::ssize(parsed.index().unit.pieces), written.end(), slice::Verdict());
  program.source = slice::write_slice(parsed.unit(), written, aligns ? &aligner : nullptr) + parsed.unbalanced_body();
  return program;
}

std::string standalone_text(const slice::Unit& unit, const slice::Slice& slice) {
  slice::Slice builtin_part = slice;
  slice::Slice rest = slice;
  for (size_t id = 0; id < slice.size(); ++id) {
    (unit.pieces[id].origin <= slice::Origin::builtin ? rest : builtin_part)[id] = {};
  }
  slice::Unit builtin_unit = unit;
  for (slice::Piece& piece : builtin_unit.pieces) {
    if (piece.origin > slice::Origin::builtin) piece.form = slice::Form::name_expression;  // This form has no text.
  }
  builtin_unit.lasting_pragmas.clear();
  return concat("#ifndef __device__\n", slice::write_slice(builtin_unit, builtin_part), "#endif\n",
                slice::write_slice(unit, rest));
}

std::vector<FileTokens> count_tokens(const slice::Unit& unit, const slice::Slice& slice) {
  std::vector<FileTokens> counts;
  counts.reserve(unit.files.size());
  for (const std::string& file : unit.files) counts.push_back({.file = file});
  for (size_t id = 0; id < unit.pieces.size(); ++id) {
    const slice::Piece& piece = unit.pieces[id];
    const uint32_t file = piece.name_location.file;
    if (file >= counts.size() || !piece.is_declaration()) continue;
    counts[file].before += piece.head_tokens + piece.body_tokens;
    counts[file].after += slice::kept_tokens(piece, slice[id]);
  }
  std::erase_if(counts, [](const FileTokens& count) { return count.before == 0; });
  return counts;
}

}  // namespace whittle::headers
