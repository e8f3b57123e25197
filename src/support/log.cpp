#include "support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <mutex>

#include "support/text.hpp"

namespace whittle {
namespace {

spdlog::level::level_enum spdlog_level(LogLevel level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return kLevels.at(static_cast<size_t>(level));
}

class Log {
 public:
  /// The log is never destroyed, because static destructors may still write to it.
  static Log& instance() {
    static Log* const log = new Log;
    return *log;
  }

  void redirect(LogSink sink, std::optional<LogLevel> threshold) {
    const std::lock_guard lock(mutex_);
    sink_ = std::move(sink);
    logger_.set_level(threshold ? spdlog_level(*threshold) : level_from_environment());
  }

  void write(LogLevel level, std::string_view message) {
    if (!logger_.should_log(spdlog_level(level))) return;
    const std::lock_guard lock(mutex_);
    deliver(level, message);
  }

  /// This runs on first use rather than in the constructor, so that a complaint about WHITTLE_LOG can reach a sink.
  void configure_if_new() {
    std::call_once(is_configured_, [this] { redirect({}, std::nullopt); });
  }
  void mark_configured() {
    std::call_once(is_configured_, [] {});
  }

 private:
  Log() { logger_.set_pattern("whittle: %l: %v"); }

  spdlog::level::level_enum level_from_environment() {
    const std::string name(environment("WHITTLE_LOG"));
    const auto level = spdlog::level::from_str(name);
    if (level != spdlog::level::off || name == "off") return level;
    logger_.set_level(spdlog::level::warn);
    if (!name.empty())
      deliver(LogLevel::warning, concat("WHITTLE_LOG is '", name, "'; use debug, info, warn, error or off"));
    return spdlog::level::warn;
  }

  void deliver(LogLevel level, std::string_view message) {
    if (!sink_) return logger_.log(spdlog_level(level), spdlog::string_view_t(message.data(), message.size()));
    try {
      sink_(level, message);
    } catch (...) {  // NOLINT(bugprone-empty-catch): Destructors log too, and there is nowhere left to report this.
    }
  }

  std::once_flag is_configured_;
  std::mutex mutex_;
  LogSink sink_;
  // The logger is not registered with spdlog, so that the host program's loggers stay as they are.
  spdlog::logger logger_{"whittle", std::make_shared<spdlog::sinks::stderr_sink_st>()};
};

}  // namespace

std::string_view to_string(LogLevel level) {
  constexpr std::array<std::string_view, 4> kNames{"debug", "info", "warning", "error"};
  return kNames.at(static_cast<size_t>(level));
}

void set_log_sink(LogSink sink, std::optional<LogLevel> threshold) {
  Log::instance().mark_configured();
  Log::instance().redirect(std::move(sink), threshold);
}

void log_message(LogLevel level, std::string_view message) {
  Log::instance().configure_if_new();
  Log::instance().write(level, message);
}

}  // namespace whittle
