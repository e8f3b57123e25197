#include "slice/emit/listing.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "slice/emit/wires.hpp"
#include "slice/emit/writer.hpp"
#include "support/text.hpp"

// Each line of the listing is "entity, name, code, file, line, column", with tabs between. It shows uses in three ways:
//
//     An instance of a function or variable template has a record with the code T at the template's name.
//     A plain function has a D at its name, and any record of its entity that is no declaration is a use.
//     A class template has a record inside its body after the compiler has read past its end. Its T does not serve,
//     because that stands at the primary template even if a specialization was chosen. The same goes for
//     a template that is defined outside its class.
//
// The compiler also reads the bodies of plain functions that nothing calls. What only those use does not count.

namespace whittle::slice {
namespace {

struct Record {
  std::string_view entity;
  std::string_view name;
  char code = 0;
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;  ///< This counts from 0.
};

std::optional<Record> parse_record(std::string_view text) {
  // The name may be very long, so the fields after it are taken from the end.
  std::array<std::string_view, 4> fields;
  for (std::string_view& field : fields) {
    const size_t tab = text.rfind('\t');
    if (tab == std::string_view::npos) return std::nullopt;
    field = text.substr(tab + 1);
    text = text.substr(0, tab);
  }
  const auto [column, line, file, code] = fields;
  if (code.size() != 1) return std::nullopt;
  return Record{before(text, "\t"),
                after(text, "\t"),
                code[0],
                file,
                parse_number<uint32_t>(line).value_or(0),
                parse_number<uint32_t>(column).value_or(0) - 1};
}

/// A record in these columns of a line stands at the name of a piece, or in its body.
struct Target {
  PieceId piece = kNoPiece;
  uint32_t first_column = 0;
  uint32_t last_column = 0;
  bool is_name = false;
};

struct Line {
  uint32_t offset = 0;  ///< The line starts here in the unit's text.
  std::vector<Target> targets;
};

/// This is a function, a variable, or one instance of a template.
struct Entity {
  std::vector<PieceId> definitions;
  bool is_instance = false;
  bool is_referenced = false;
  bool is_needed = false;
};

class ListingReader {
 public:
  ListingReader(const Unit& unit, const Slice& slice, bool columns_are_exact)
      : unit_(unit), columns_are_exact_(columns_are_exact) {
    for (uint32_t file = 0; file < unit.files.size(); ++file) files_.emplace(unit.files[file], file);
    last_file_ = files_.end();
    for (PieceId id = 0; id < slice.size(); ++id) {
      if (slice[id].is_kept() && unit.pieces[id].form != Form::name_expression) add_piece(id, slice[id]);
      if (slice[id].operand_check == OperandCheck::unknown) use(id);
    }
  }

  std::optional<std::vector<PieceId>> read(std::string_view listing) && {
    for (; !listing.empty(); listing = after(listing, "\n")) {
      const std::optional<Record> record = parse_record(before(listing, "\n"));
      if (!record) return std::nullopt;
      read_record(*record);
    }
    if (furthest_ == 0) return std::nullopt;
    // A class whose kept members leave no record at all could be used unnoticed, and is small.
    for (const PieceId id : silent_classes_) use(id);
    for (auto& [address, entity] : entities_) {
      if (entity.is_needed || (entity.is_instance && !entity.is_referenced)) use(entity);
    }
    for (size_t next = 0; next < used_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
      for (Entity* entity : references_[used_[next]]) use(*entity);
    }
    return std::move(used_);
  }

 private:
  static uint64_t key_of(uint32_t file, uint32_t line) { return (uint64_t{file} << 32U) | line; }

  void add_piece(PieceId id, const Verdict& verdict) {
    const Piece& piece = unit_.pieces[id];
    const Location start = locator_.at(piece.begin);
    lines_.try_emplace(key_of(start.file, start.line), Line{piece.begin - start.column, {}});
    // A template header may have a line to itself, on which the listing shows nothing.
    const Location& name = piece.name_location;
    lines_.try_emplace(key_of(name.file, name.line), Line{piece.begin, {}});
    if (!verdict.is_open || piece.wire == Wire::none) return;
    if (is_root(verdict.rule)) use(id);
    if (piece.form == Form::type) {
      silent_classes_.insert(id);
    } else {
      add_target(name, piece.begin, {id, name.column, name.column, true});
    }
    Locator locator = locator_;
    for (uint32_t offset = piece.body.begin; offset < piece.body.end;) {
      const auto length = static_cast<uint32_t>(before(unit_.text_of(TextSpan{offset, piece.body.end}), "\n").size());
      const Location at = locator.at(offset);
      if (length != 0 && unit_.text[offset] != '#')
        add_target(at, offset - at.column, {id, at.column, at.column + length});
      offset += length + 1;
    }
  }

  void add_target(const Location& at, uint32_t line_offset, const Target& target) {
    // So far to the right, the slice has other columns than the unit. The piece then counts as used.
    if (target.first_column > kWidestPadding) return use(target.piece);
    lines_.try_emplace(key_of(at.file, at.line), Line{line_offset, {}}).first->second.targets.push_back(target);
  }

  void read_record(const Record& record) {
    if (record.name.starts_with(kOperandProbe)) {
      const PieceId set = parse_number<PieceId>(before(after(record.name, "<true, "), ">")).value_or(kNoPiece);
      if (set < is_used_.size()) use(set);
    }
    Entity& entity = entities_[record.entity];
    const bool declares = record.code == 'D' || record.code == 'd';
    const bool refers = !declares && record.code != 'T' && record.code != 't';
    bool is_in_function = false;
    for (const Target& target : targets_at(record)) {
      if (columns_are_exact_ && (record.column < target.first_column || record.column > target.last_column)) continue;
      const Piece& piece = unit_.pieces[target.piece];
      const bool is_plain =
          piece.wire == Wire::declaration || (piece.has(trait::kFriend) && !piece.has(trait::kTemplate));
      if (piece.has(trait::kOutsideClass) && piece.has(trait::kTemplated) && furthest_ >= piece.end) use(target.piece);
      if (piece.form == Form::type) {
        silent_classes_.erase(target.piece);
        if (furthest_ >= piece.end) use(target.piece);
      } else if (target.is_name && (record.code == 'T' || (declares && is_plain))) {
        entity.definitions.push_back(target.piece);
        entity.is_instance = record.code == 'T';
      } else if (!target.is_name && refers && columns_are_exact_) {
        references_[target.piece].push_back(&entity);
        is_in_function = true;
      }
    }
    entity.is_referenced |= refers;
    entity.is_needed |= refers && !is_in_function;
  }

  std::span<const Target> targets_at(const Record& record) {
    if (last_file_ == files_.end() || last_file_->first != record.file) last_file_ = files_.find(record.file);
    const auto line = last_file_ == files_.end() ? lines_.end() : lines_.find(key_of(last_file_->second, record.line));
    if (line == lines_.end()) return {};
    furthest_ = std::max(furthest_, line->second.offset + std::min(record.column, kWidestPadding));
    return line->second.targets;
  }

  void use(PieceId id) {
    if (!is_used_[id]) used_.push_back(id);
    is_used_[id] = true;
  }

  void use(Entity& entity) {
    for (const PieceId id : std::exchange(entity.definitions, {})) use(id);
  }

  const Unit& unit_;
  bool columns_are_exact_;
  Locator locator_{unit_};
  std::unordered_map<std::string_view, uint32_t> files_;
  decltype(files_)::iterator last_file_;
  std::unordered_map<uint64_t, Line> lines_;
  std::unordered_map<std::string_view, Entity> entities_;
  std::unordered_map<PieceId, std::vector<Entity*>> references_;  ///< The body of each piece refers to these.
  std::unordered_set<PieceId> silent_classes_;
  uint32_t furthest_ = 0;  ///< The compiler has read at least up to this offset.
  std::vector<bool> is_used_ = std::vector<bool>(unit_.pieces.size());
  std::vector<PieceId> used_;
};

}  // namespace

std::optional<std::vector<PieceId>> find_used_bodies(const Unit& unit, const Slice& slice, std::string_view listing,
                                                     bool columns_are_exact) {
  return ListingReader(unit, slice, columns_are_exact).read(listing);
}

}  // namespace whittle::slice
