#pragma once

#include <string>
#include <string_view>

namespace whittle {

inline constexpr size_t kMaxSourceBytes = size_t{64} << 20U;

/// Returns a source file's bytes. Throws a usage Error that names the file and the cause.
std::string read_source(const std::string& path);

/// Says why NVRTC cannot read these bytes as text, as in "is UTF-16; save it as UTF-8". Returns empty text if it can.
std::string encoding_problem(std::string_view bytes);

/// Removes a byte-order mark, which NVRTC rejects. Throws a usage Error for bytes that are not text.
std::string_view clean_source(std::string_view bytes, std::string_view name);

}  // namespace whittle
