#include "slice/unit.hpp"

#include "support/text.hpp"

namespace whittle::slice {

std::string Unit::qualified_name(const Piece& piece) const {
  if (piece.form == Form::name_expression) return std::string(text_of(piece));
  std::string name(piece.declared.count == 0 ? "(unnamed)" : names.spelling(name_of(piece)));
  if (piece.is_member()) return concat(qualified_name(pieces[piece.parent]), "::", name);
  for (ScopeId scope = piece.scope; scope != kGlobalScope; scope = scopes[scope].parent) {
    if (scopes[scope].is_inline == 0) name = concat(names.spelling(scopes[scope].name), "::", name);
  }
  return name;
}

Location Locator::at(uint32_t offset) {
  if (offset < offset_) {
    next_marker_ = offset_ = line_start_ = 0;
    location_ = {};
  }
  for (; next_marker_ < unit_.markers.size() && unit_.markers[next_marker_].offset <= offset; ++next_marker_) {
    const LineMarker& marker = unit_.markers[next_marker_];
    offset_ = line_start_ = marker.offset;
    location_ = {.file = marker.file, .line = marker.line};
  }
  for (; offset_ < offset; ++offset_) {
    if (unit_.text[offset_] != '\n') continue;
    ++location_.line;
    line_start_ = offset_ + 1;
  }
  location_.column = offset - line_start_;
  return location_;
}

}  // namespace whittle::slice
