#include "slice/syntax/source_text.hpp"

#include <algorithm>

namespace whittle::slice {

Location Locator::at(uint32_t offset) {
  if (offset < offset_) {
    next_marker_ = offset_ = line_start_ = 0;
    location_ = {};
  }
  const std::vector<LineMarker>& markers = source_.markers;
  if (next_marker_ < markers.size() && markers[next_marker_].offset <= offset) {
    const auto next = std::ranges::upper_bound(markers, offset, {}, &LineMarker::offset);
    next_marker_ = static_cast<size_t>(next - markers.begin());
    const LineMarker& marker = markers[next_marker_ - 1];
    offset_ = line_start_ = marker.offset;
    location_ = {.file = marker.file, .line = marker.line};
  }
  for (; offset_ < offset; ++offset_) {
    if (source_.text[offset_] != '\n') continue;
    ++location_.line;
    line_start_ = offset_ + 1;
  }
  location_.column = offset - line_start_;
  return location_;
}

}  // namespace whittle::slice
