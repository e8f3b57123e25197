#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::slice {

/// The macros that nearly every kernel uses, and many use no others.
inline constexpr std::array<std::string_view, 9> kQualifiers{"__global__",      "__device__",   "__host__",
                                                             "__shared__",      "__constant__", "__managed__",
                                                             "__forceinline__", "__noinline__", "__grid_constant__"};

/// Does the preprocessor's job for text that needs no more of it than to replace the qualifiers, with the
/// `expansions` that it gave for them. Empty for any other text.
std::optional<std::string> expand_qualifiers(std::string_view text, const std::vector<std::string>& expansions,
                                             const std::function<bool(std::string_view)>& is_macro);

}  // namespace whittle::slice
