#pragma once

#include "whittle/request.hpp"

namespace whittle::service {

/// Throws a usage Error for any option that is not known to concern only the code. Others could name a file.
void require_allowed_options(const Request& request);

}  // namespace whittle::service
