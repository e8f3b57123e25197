#pragma once

#include <string>
#include <string_view>

namespace whittle {

std::string to_base64(std::string_view bytes);

/// The padding is optional. Throws a usage Error for text that is not base64.
std::string from_base64(std::string_view text);

}  // namespace whittle
