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
  const std::string_view text = std::string_view(source_.text).substr(0, offset);
  for (size_t at = text.find('\n', offset_); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    ++location_.line;
    line_start_ = static_cast<uint32_t>(at + 1);
  }
  offset_ = offset;
  location_.column = offset - line_start_;
  return location_;
}

}  // namespace whittle::slice
