#pragma once

#include <string_view>

namespace whittle::runtime {

enum class CodeFormat { ptx, cubin, fatbin };

/// The driver's load calls take no length, so they would read past the end of a file that was cut short.
/// Throws a usage Error that names `origin` for such bytes, and for those of no known format.
CodeFormat check_code(std::string_view bytes, std::string_view origin);

}  // namespace whittle::runtime
