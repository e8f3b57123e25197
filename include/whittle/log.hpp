#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace whittle {

enum class LogLevel { debug, info, warning, error };

std::string_view to_string(LogLevel level);

/// Receives one message, which has no prefix and no final newline, and is valid only during the call.
using LogSink = std::function<void(LogLevel level, std::string_view message)>;

/// Sends Whittle's log, and that of its workers, to `sink`. An empty sink sends it to standard error again.
/// Messages below `threshold` are dropped. Without a threshold, WHITTLE_LOG decides.
///
/// The sink is called from any of Whittle's threads, but for one message at a time, and never after a later call of
/// this function has returned. It must not call Whittle. An exception that it throws is ignored.
void set_log_sink(LogSink sink, std::optional<LogLevel> threshold = std::nullopt);

}  // namespace whittle
