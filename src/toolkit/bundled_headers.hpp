#pragma once

#include "toolkit/installation.hpp"

// From release 13.3 on, NVRTC holds a copy of the toolkit's headers and of CCCL, which it can write into a folder.

namespace whittle::toolkit {

/// NVRTC writes this file beside the headers.
inline constexpr std::string_view kBundledHeadersMark = ".nvrtc_headers_version";

/// Has NVRTC write its headers, unless the folder has those of its release. Throws an Error.
void install_bundled_headers(const Installation& installation, const std::string& folder);

/// Where the installation lacks the toolkit's headers or CCCL, this adds NVRTC's own copy, in the user's cache folder.
void add_bundled_headers(Installation& installation);

}  // namespace whittle::toolkit
