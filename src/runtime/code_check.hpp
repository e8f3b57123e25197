#pragma once

#include <string>
#include <string_view>

namespace whittle::runtime {

enum class CodeFormat { ptx, cubin, fatbin, tile_ir };

inline constexpr std::string_view kTileIrMagic = "\x7FTileIR";

/// The driver's load calls take no length, so they would read past the end of a file that was cut short.
/// Throws a usage Error that names `origin` for such bytes, and for those of no known format.
CodeFormat check_code(std::string_view bytes, std::string_view origin);

/// Returns a name such as "sm_80" for a cubin or PTX, and empty text for a fatbin.
std::string target_of(std::string_view code);
bool is_relocatable(std::string_view code);

}  // namespace whittle::runtime
