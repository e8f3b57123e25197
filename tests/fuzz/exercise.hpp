#pragma once

#include <algorithm>
#include <string_view>

#include "slice/directives/expander.hpp"
#include "slice/directives/prelude.hpp"
#include "slice/directives/source_scan.hpp"
#include "slice/emit/writer.hpp"
#include "slice/symbols/splitter.hpp"

namespace whittle::fuzz {

enum class Outcome { sliced, refused, lost_tokens };

inline size_t count_names(std::string_view text) {
  size_t count = 0;
  slice::Lexer lexer(text);
  for (slice::Lexeme word = lexer.next(); !word.at_end(); word = lexer.next()) {
    if (word.starts_directive()) lexer.rest_of_line();
    // An empty namespace that is opened again may go, and so may a pragma.
    if (word.text == "namespace" || word.text == "extern" || word.text == "_Pragma") return 0;
    count += word.is_identifier() ? 1U : 0U;
  }
  return count;
}

/// Runs everything that reads users' text. As the main file, the text must come out with all its names.
inline Outcome exercise(std::string_view text) {
  slice::SourceScanner scanner;
  scanner.add(text, true);
  scanner.lookups();
  scanner.vocabulary().affected_by(slice::find_prelude(text).items);
  const slice::MacroTable macros("", text, {});
  macros.needed_by({text});
  slice::expand_macros({std::string(text)}, {}, {});
  slice::expand_macros({std::string(text.substr(text.rfind('\n') + 1))}, {}, macros);
  slice::SourceAligner aligner([text](const std::string& /*file*/) { return std::string(text); });
  for (const slice::Origin origin : {slice::Origin::toolkit, slice::Origin::user, slice::Origin::main}) {
    try {
      slice::Unit unit;
      slice::add_pieces(unit, "#line 1 \"f\"\n" + std::string(text),
                        [origin](const std::string& /*file*/, uint32_t /*line*/) { return origin; });
      const slice::Slice kept =
          slice::reach(unit, {.emits_external_functions = true}, {.others = slice::BodyChoice::Others::guessed});
      slice::write_slice(unit, kept, &aligner);
      const std::string written = slice::make_readable(slice::write_slice(unit, kept));
      if (origin == slice::Origin::main && count_names(written) < count_names(text)) return Outcome::lost_tokens;
    } catch (const slice::Unsliceable&) {
      return Outcome::refused;
    }
  }
  return Outcome::sliced;
}

}  // namespace whittle::fuzz
