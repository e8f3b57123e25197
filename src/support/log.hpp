#pragma once

#include <string_view>

#include "whittle/log.hpp"

namespace whittle {

/// Writes to standard error, unless the program has set a sink of its own.
void log_message(LogLevel level, std::string_view message);

inline void log_debug(std::string_view message) { log_message(LogLevel::debug, message); }
inline void log_info(std::string_view message) { log_message(LogLevel::info, message); }
inline void log_warning(std::string_view message) { log_message(LogLevel::warning, message); }

}  // namespace whittle
