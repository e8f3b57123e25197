#pragma once

namespace geo {
struct Span {
  int first;
  int count;
};
}  // namespace geo
