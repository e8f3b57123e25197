#pragma once

#include <functional>
#include <string_view>

#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Says whose code a line of a file is.
using OriginOf = std::function<Origin(const std::string& file, uint32_t line)>;

/// Appends preprocessed text to the unit as pieces. Throws Unsliceable unless the text is whole declarations.
void add_pieces(Unit& unit, std::string_view preprocessed, const OriginOf& origin_of);

/// Adds a name that the caller wants, such as `scale<float>`, as a piece that reaches what it names.
void add_name_expression(Unit& unit, std::string_view expression);

}  // namespace whittle::slice
