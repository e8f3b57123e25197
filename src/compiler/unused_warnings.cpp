#include "compiler/unused_warnings.hpp"

#include <set>
#include <tuple>

#include "image/diagnostics.hpp"
#include "support/text.hpp"

namespace whittle::compiler {
namespace {

/// Holds a declaration's file, line and name.
using Place = std::tuple<std::string_view, int, std::string_view>;

/// Returns the places of the user's kept declarations whose names occur in text that was left out.
std::set<Place> places_used_by_absent_text(const slice::Unit& unit, const slice::Slice& slice) {
  std::vector<bool> is_used(unit.names.size());
  for (slice::PieceId id = 0; id < slice.size(); ++id) {
    if (slice[id].is_open || !unit.pieces[id].is_users()) continue;
    for (const slice::Mention mention : unit.mentions_of(unit.pieces[id])) is_used[mention.name] = true;
  }
  std::set<Place> places;
  for (slice::PieceId id = 0; id < slice.size(); ++id) {
    const slice::Piece& piece = unit.pieces[id];
    if (!slice[id].is_kept() || !piece.is_users() || piece.name_location.file >= unit.files.size()) continue;
    for (const slice::NameId name : unit.list(piece.declared)) {
      if (is_used[name])
        places.emplace(unit.files[piece.name_location.file], piece.name_location.line, unit.names.spelling(name));
    }
  }
  return places;
}

/// Returns `m` for a message such as `function "<unnamed>::S::m(int)" was declared but never referenced`.
std::string_view unused_name_in(std::string_view message) {
  if (!message.ends_with(" was declared but never referenced") && !message.ends_with(" was set but never used"))
    return {};
  const std::string_view qualified = before(before(after(message, "\""), "\""), "(");
  return qualified.substr(qualified.rfind(':') + 1);
}

}  // namespace

std::string without_false_unused_warnings(std::string_view log, const slice::Unit& unit, const slice::Slice& slice) {
  if (!contains(log, " but never ")) return std::string(log);
  const std::set<Place> used = places_used_by_absent_text(unit, slice);
  const auto is_false = [&used](const Diagnostic& warning) {
    return used.contains({warning.file, warning.line, unused_name_in(warning.message)});
  };
  return image::with_remark_of(log, image::without_warnings(log, is_false));
}

}  // namespace whittle::compiler
