#pragma once

#include "headers/header_index.hpp"

namespace whittle::headers {

/// Tells whether the index holds the name of the source that it was made from, which would be wrong for any other
/// source. A header can paste the name __BASE_FILE__ together, so this looks for what that macro expands to.
bool names_source(const HeaderIndex& index, const slice::Prelude& prelude, const std::string& name);

}  // namespace whittle::headers
