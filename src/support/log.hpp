#pragma once

#include <string_view>

// Messages go to standard error, at the level that WHITTLE_LOG names (default: warn).

namespace whittle {

void log_debug(std::string_view message);
void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace whittle
