#include "slice/unit.hpp"

namespace whittle::slice {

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
