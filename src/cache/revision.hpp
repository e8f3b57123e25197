#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace whittle::cache {

/// The revision of Whittle's results. It is part of every image's key, so stored images stay valid from one release to
/// the next for as long as it stays the same. Raise it with any change that can alter what a compile gives, or how an
/// image is encoded. tests/compiler/revision_test.cpp fails if results change while it stays.
inline constexpr uint64_t kResultRevision = 6;

/// Returns the payload of an image's entry, which is the revision followed by the encoded image.
std::string image_payload(std::string_view encoded_image);

/// Returns the revision that wrote the payload. Images from before there were revisions count as revision 0.
uint64_t revision_of(std::string_view payload);

/// Returns the encoded image, or empty text if the payload is of another revision.
std::string_view image_in(std::string_view payload);

}  // namespace whittle::cache
