#include "slice/emit/writer.hpp"

#include <algorithm>
#include <utility>

#include "slice/emit/line_layout.hpp"
#include "slice/emit/wires.hpp"
#include "slice/reach/piece_index.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// Should the function be the device's after all, the call stays unresolved, and so nothing wrong can run. Each stub
/// has a name of its own, since it takes the linkage of the text around it.
std::string stub_for(PieceId id) {
  return concat("\n{ __attribute__((noreturn)) void __whittle_host_code", id, "(); __whittle_host_code", id, "(); }");
}

class Writer {
 public:
  Writer(const Unit& unit, const Slice& slice, SourceAligner* aligner)
      : unit_(unit), slice_(slice), aligner_(aligner), locator_(unit) {}

  MappedSlice run() && {
    text_ = wire_support(unit_, slice_);
    for (PieceId id = 0; id < unit_.pieces.size() && !has_bare_declarations_; ++id)
      has_bare_declarations_ = slice_[id].is_wired() && unit_.pieces[id].wire == Wire::declaration;
    if (has_bare_declarations_) text_ += kRequireDefinitions;
    for (PieceId id = 0; id < unit_.pieces.size(); id = unit_.after(id)) write_outer_piece(id);
    write_pragmas_before(static_cast<uint32_t>(unit_.text.size()));
    return {std::move(text_) + '\n', std::move(copies_)};
  }

 private:
  void write_outer_piece(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    if (piece.origin == Origin::unskippable || piece.form == Form::name_expression) return;
    if (piece.form == Form::scope_open) {
      unwritten_scopes_.push_back(id);
      // Aliases and using-directives name namespaces that may end up empty.
      if (piece.has(trait::kFirstOpening)) open_scopes();
    } else if (piece.form == Form::scope_close) {
      if (unwritten_scopes_.empty()) {
        write_span({piece.begin, piece.end});
      } else {
        unwritten_scopes_.pop_back();
      }
    } else if (slice_[id].rule != Rule::dropped || slice_[id].has_operand_template()) {
      open_scopes();
      if (slice_[id].has_operand_template())
        insert(concat("\n", operand_check_for(unit_, id, slice_[id].operand_check)));
      write_piece(id);
    }
  }

  void write_piece(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    if (slice_[id].rule == Rule::placeholder) {
      write_pragmas_before(piece.begin);
      move_to(piece.begin);
      insert(placeholder_for(unit_, id));
    } else if (slice_[id].rewrite == Rewrite::stub) {
      write_span({piece.begin, piece.body.begin});
      insert(stub_for(id));
      write_span({piece.body.end, piece.end});
    } else if (slice_[id].rewrite == Rewrite::not_const) {
      write_without_const(piece);
    } else if (slice_[id].is_wired()) {
      write_wired(id);
    } else if (slice_[id].is_kept()) {
      write_with_members(id);
    }
  }

  void write_wired(PieceId id) {
    const Piece& piece = unit_.pieces[id];
    const bool lacks_inline = piece.wire == Wire::declaration && !piece.has(trait::kInline);
    write_span({piece.begin, lacks_inline ? piece.specifiers : piece.body.begin});
    if (lacks_inline) {
      write_pragmas_before(piece.specifiers);
      insert("\ninline ");
      write_span({piece.specifiers, piece.body.begin});
    }
    // The head may end in a directive.
    insert(concat(contains(unit_.text_of(TextSpan{piece.specifiers, piece.body.begin}), "#") ? "\n" : "",
                  wire_for(unit_, id)));
    write_span({piece.body.end, piece.end});
  }

  /// The last `const` before the initializer is the one that applies to the variable. A definition outside its class
  /// cannot differ from the declaration, which serves alone.
  void write_without_const(const Piece& variable) {
    if (variable.has(trait::kQualified)) return;
    TextSpan keyword{variable.end, variable.end};
    Lexer lexer(unit_.text_of(variable));
    for (Lexeme word = lexer.next(); !word.at_end() && !contains("=({", word.text); word = lexer.next()) {
      const auto begin = static_cast<uint32_t>(variable.begin + lexer.offset_of(word));
      if (word.text == "const" || word.text == "constexpr")
        keyword = {begin, static_cast<uint32_t>(begin + word.text.size())};
    }
    write_span({variable.begin, keyword.begin});
    write_span({keyword.end, variable.end});
  }

  void write_with_members(PieceId id) {
    uint32_t from = unit_.pieces[id].begin;
    for_each_member(unit_, id, [&](PieceId member) {
      const bool is_unchanged = slice_[member].is_open && slice_[member].rewrite == Rewrite::none;
      if (is_unchanged && unit_.after(member) == member + 1) return;
      write_span({from, unit_.pieces[member].begin});
      write_piece(member);
      from = unit_.pieces[member].end;
    });
    write_span({from, unit_.pieces[id].end});
  }

  /// Adds text that is not in the unit.
  void insert(std::string_view text) {
    text_ += text;
    written_to_ = kNowhere;
  }

  void open_scopes() {
    for (const PieceId id : unwritten_scopes_) write_span({unit_.pieces[id].begin, unit_.pieces[id].end});
    unwritten_scopes_.clear();
  }

  void write_pragmas_before(uint32_t offset) {
    const std::vector<TextSpan>& pragmas = unit_.lasting_pragmas;
    for (; next_pragma_ < pragmas.size() && pragmas[next_pragma_].begin < offset; ++next_pragma_) {
      if (pragmas[next_pragma_].begin < copied_to_) continue;
      copy(pragmas[next_pragma_]);
      insert(has_bare_declarations_ && contains(unit_.text_of(pragmas[next_pragma_]), "diag") ? kRequireDefinitions
                                                                                              : "\n");
    }
  }

  void write_span(TextSpan span) {
    if (trim(unit_.text_of(span)).empty()) return;
    write_pragmas_before(span.begin);
    // The span's own pragmas are copied with it, and each may switch the errors of the wires off.
    for (const std::vector<TextSpan>& pragmas = unit_.lasting_pragmas;
         has_bare_declarations_ && next_pragma_ < pragmas.size() && pragmas[next_pragma_].end <= span.end;
         ++next_pragma_) {
      const TextSpan pragma = pragmas[next_pragma_];
      if (!contains(unit_.text_of(pragma), "diag")) continue;
      copy_laid_out({std::exchange(span.begin, pragma.end), pragma.end});
      insert(kRequireDefinitions);
    }
    copy_laid_out(span);
  }

  void copy_laid_out(TextSpan span) {
    if (aligner_ != nullptr) {
      copy_aligned(span);
    } else {
      copy_unless_blank(span);
    }
  }

  /// Copies the span, and lays out anew each line in which a macro displaced a token.
  void copy_aligned(TextSpan span) {
    uint32_t from = span.begin;
    Lexer lexer(unit_.text_of(span));
    for (Lexeme first = lexer.next(); !first.at_end(); first = lexer.next()) {
      std::vector<Lexeme> tokens = lexer.rest_of_line();
      if (first.starts_directive()) continue;
      tokens.insert(tokens.begin(), first);
      const auto begin = static_cast<uint32_t>(span.begin + lexer.offset_of(first));
      const Location location = locator_.at(begin);
      const std::span<const SourcePosition> positions = original_positions(tokens, begin, location);
      const auto is_in_place = [&](const Lexeme& token, const SourcePosition& position) {
        return position == SourcePosition{location.line, location.column + static_cast<uint32_t>(token.text.data() -
                                                                                                 first.text.data())};
      };
      if (positions.empty() || std::ranges::equal(tokens, positions, is_in_place)) continue;
      copy_unless_blank({from, begin});
      text_ += lay_out(tokens, positions, unit_.files[location.file], unit_.names);
      from = static_cast<uint32_t>(span.begin + lexer.position());
      written_to_ = kNowhere;
    }
    copy_unless_blank({from, span.end});
    copied_to_ = span.end;
  }

  void copy_unless_blank(TextSpan span) {
    if (!trim(unit_.text_of(span)).empty()) copy(span);
  }

  /// Of some tokens of one line, which start at `offset`. Empty where they are not known.
  std::span<const SourcePosition> original_positions(const std::vector<Lexeme>& tokens, uint32_t offset,
                                                     const Location& location) {
    if (location.file >= unit_.files.size()) return {};
    if (const uint32_t start = offset - location.column; start != line_.start) {
      line_.start = start;
      line_.tokens = lex(before(std::string_view(unit_.text).substr(start), "\n"));
      line_.positions = aligner_->align(unit_.files[location.file], location.line, line_.tokens);
    }
    const auto start_of = [](const Lexeme& token) { return token.text.data(); };
    const auto first = static_cast<size_t>(std::ranges::lower_bound(line_.tokens, start_of(tokens[0]), {}, start_of) -
                                           line_.tokens.begin());
    // A raw string may run over the end of the line.
    if (first + tokens.size() > line_.positions.size() ||
        line_.tokens[first + tokens.size() - 1].text != tokens.back().text)
      return {};
    return std::span(line_.positions).subspan(first, tokens.size());
  }

  void copy(TextSpan span) {
    move_to(span.begin);
    copies_.push_back({text_.size(), span});
    text_.append(unit_.text, span.begin, span.end - span.begin);
    written_to_ = copied_to_ = span.end;
  }

  /// Makes the next character stand where the one at `offset` did.
  void move_to(uint32_t offset) {
    constexpr uint32_t kShortGap = 16;
    if (written_to_ <= offset && offset - written_to_ <= kShortGap) {
      const std::string_view gap = std::string_view(unit_.text).substr(written_to_, offset - written_to_);
      if (trim(gap).empty()) {
        text_ += gap;
        return;
      }
    }
    const Location location = copy_locator_.at(offset);
    text_ += concat("\n#line ", location.line);
    if (location.file < unit_.files.size()) text_ += concat(" ", quote(unit_.files[location.file]));
    text_ += '\n';
    text_.append(location.column <= kWidestPadding ? location.column : 0, ' ');
  }

  static constexpr uint32_t kNowhere = ~uint32_t{0};

  struct AlignedLine {
    uint32_t start = kNowhere;
    std::vector<Lexeme> tokens;
    std::vector<SourcePosition> positions;
  };

  const Unit& unit_;
  const Slice& slice_;
  SourceAligner* aligner_;
  AlignedLine line_;
  Locator locator_;
  Locator copy_locator_{unit_};  ///< Trails the other, and each must ascend.
  std::string text_;
  std::vector<MappedSlice::Copy> copies_;
  std::vector<PieceId> unwritten_scopes_;
  bool has_bare_declarations_ = false;
  size_t next_pragma_ = 0;
  uint32_t copied_to_ = 0;
  uint32_t written_to_ = kNowhere;
};

}  // namespace

// Works on tokens, so that the lines inside a raw string stay as they are.
std::string make_readable(std::string_view written) {
  std::string text;
  std::string file;
  std::string announced;
  Lexer lexer(written);
  size_t previous_end = 0;
  for (Lexeme lexeme = lexer.next(); !lexeme.at_end(); lexeme = lexer.next()) {
    const size_t begin = lexer.offset_of(lexeme);
    const std::vector<Lexeme> words = lexeme.starts_directive() ? lexer.rest_of_line() : std::vector<Lexeme>();
    std::string_view gap = written.substr(previous_end, begin - previous_end);
    previous_end = lexer.position();
    if (!words.empty() && words[0].text == "line") {
      if (words.size() > 2) file = words[2].text;
      continue;
    }
    if (lexeme.starts_line) {
      gap = gap.substr(gap.rfind('\n') + 1);
      text += file == announced ? "\n" : concat("\n\n// From ", file, "\n");
      announced = file;
    }
    text += concat(gap, written.substr(begin, previous_end - begin));
  }
  return concat(trim(text), "\n");
}

std::string write_slice(const Unit& unit, const Slice& slice, SourceAligner* aligner) {
  return Writer(unit, slice, aligner).run().text;
}

MappedSlice write_mapped_slice(const Unit& unit, const Slice& slice) { return Writer(unit, slice, nullptr).run(); }

}  // namespace whittle::slice
