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
    threshold_ = threshold ? std::optional(spdlog_level(*threshold)) : std::nullopt;
  }

  void write(LogLevel level, std::string_view message) {
    const std::lock_guard lock(mutex_);
    // WHITTLE_LOG is read at the first message, so that a complaint about it can reach the program's sink.
    if (!threshold_) threshold_ = level_from_environment();
    if (spdlog_level(level) >= *threshold_) deliver(level, message);
  }

 private:
  Log() {
    logger_.set_pattern("whittle: %l: %v");
    logger_.set_level(spdlog::level::trace);  // The threshold is applied before a message gets here.
  }

  spdlog::level::level_enum level_from_environment() {
    const std::string name(environment("WHITTLE_LOG"));
    const auto level = spdlog::level::from_str(name);
    if (level != spdlog::level::off || name == "off") return level;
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

  std::mutex mutex_;
  LogSink sink_;
  std::optional<spdlog::level::level_enum> threshold_;
  // The logger is not registered with spdlog, so that the host program's loggers stay as they are.
  spdlog::logger logger_{"whittle", std::make_shared<spdlog::sinks::stderr_sink_st>()};
};

}  // namespace

std::string_view to_string(LogLevel level) {
  constexpr std::array<std::string_view, 4> kNames{"debug", "info", "warning", "error"};
  return kNames.at(static_cast<size_t>(level));
}

void set_log_sink(LogSink sink, std::optional<LogLevel> threshold) {
  Log::instance().redirect(std::move(sink), threshold);
}

void log_message(LogLevel level, std::string_view message) { Log::instance().write(level, message); }

}  // namespace whittle
