#pragma once

#include <sys/types.h>

#include <chrono>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

struct redisContext;  // NOLINT(readability-identifier-naming): hiredis's

namespace whittle::remote {

struct RedisAddress {
  static constexpr uint16_t kDefaultPort = 6379;

  std::string host{};
  int port = kDefaultPort;
  std::string user{};
  std::string password{};
  int database = 0;

  /// Throws a usage Error, which does not repeat the password.
  static RedisAddress parse(std::string_view url);
  std::string name() const;
};

struct RedisFailure : std::runtime_error {
  RedisFailure(const std::string& message, bool slow) : std::runtime_error(message), was_slow(slow) {}
  bool was_slow;  ///< It cost the whole timeout, so trying again would be expensive.
};

/// The server works, but does not let this user run the command, or is a replica and takes no write.
struct RedisDenial : RedisFailure {
  explicit RedisDenial(const std::string& message) : RedisFailure(message, false) {}
};

/// Connections to one server. Any thread may use it, and so may a forked child.
class RedisClient {
 public:
  RedisClient(RedisAddress address, std::chrono::milliseconds timeout)
      : address_(std::move(address)), timeout_(timeout) {}

  /// Returns the answer as text, or nothing for a null or for a key of another type. Throws RedisFailure.
  std::optional<std::string> call(std::initializer_list<std::string_view> command);
  const RedisAddress& address() const { return address_; }

 private:
  using Connection = std::unique_ptr<redisContext, void (*)(redisContext*)>;

  Connection take_idle();
  void keep_idle(Connection connection);
  Connection connect() const;
  std::optional<std::string> call_on(Connection connection, std::initializer_list<std::string_view> command);

  const RedisAddress address_;
  const std::chrono::milliseconds timeout_;
  std::mutex mutex_;
  std::vector<Connection> idle_;
  pid_t owner_ = 0;
};

}  // namespace whittle::remote
