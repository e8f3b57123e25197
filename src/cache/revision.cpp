#include "cache/revision.hpp"

#include <array>

#include "support/archive.hpp"

namespace whittle::cache {
namespace {

/// A payload of revision 0 starts with the length of its code, which can never be as large as this magic number.
struct RevisionTag {
  std::array<char, 8> magic{'R', 'E', 'V', 'I', 'S', 'I', 'O', 'N'};
  uint64_t revision = kResultRevision;
};

}  // namespace

std::string image_payload(std::string_view encoded_image) { return encode(RevisionTag()).append(encoded_image); }

uint64_t revision_of(std::string_view payload) {
  const std::optional<RevisionTag> tag = decode<RevisionTag>(payload.substr(0, sizeof(RevisionTag)));
  return tag && tag->magic == RevisionTag().magic ? tag->revision : 0;
}

std::string_view image_in(std::string_view payload) {
  return revision_of(payload) == kResultRevision ? payload.substr(sizeof(RevisionTag)) : std::string_view();
}

}  // namespace whittle::cache
