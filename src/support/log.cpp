#include "support/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "support/text.hpp"

namespace whittle {
namespace {

spdlog::logger* make_logger() {
  // Not registered with spdlog, so that the host program's loggers stay as they are.
  auto* logger = new spdlog::logger("whittle", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("whittle: %l: %v");
  const std::string name(environment("WHITTLE_LOG"));
  const auto level = spdlog::level::from_str(name);
  const bool known = level != spdlog::level::off || name == "off";
  logger->set_level(known ? level : spdlog::level::warn);
  if (!known && !name.empty()) logger->warn("WHITTLE_LOG is '{}'; use debug, info, warn, error or off", name);
  return logger;
}

spdlog::logger& logger() {
  static spdlog::logger* const instance = make_logger();  // Never destroyed: static destructors may log.
  return *instance;
}

}  // namespace

void log_debug(std::string_view message) { logger().debug("{}", message); }
void log_info(std::string_view message) { logger().info("{}", message); }
void log_warning(std::string_view message) { logger().warn("{}", message); }

}  // namespace whittle
