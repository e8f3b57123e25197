#include "remote/redis_client.hpp"

#include <fcntl.h>
#include <hiredis/hiredis.h>
#include <sys/socket.h>
#include <unistd.h>

#include <utility>

#include "remote/url.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::remote {
namespace {

[[noreturn]] void refuse_address(std::string_view why) {
  throw Error(ErrorKind::usage, concat("the shared cache's address (WHITTLE_SHARED_CACHE) ", why,
                                       "; write redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]"));
}

std::optional<std::string> exchange(redisContext& connection, std::initializer_list<std::string_view> command) {
  std::vector<const char*> words;
  std::vector<size_t> lengths;
  for (const std::string_view word : command) {
    words.push_back(word.data());
    lengths.push_back(word.size());
  }
  char* formatted = nullptr;
  const auto size = redisFormatCommandArgv(&formatted, static_cast<int>(words.size()), words.data(), lengths.data());
  if (size < 0) throw std::bad_alloc();
  const std::unique_ptr<char, void (*)(char*)> owner(formatted, redisFreeCommand);
  // The command is sent here, because hiredis would raise SIGPIPE in the user's program when the server has gone.
  for (std::string_view rest(formatted, static_cast<size_t>(size)); !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(connection.fd, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) throw RedisFailure(std::generic_category().message(errno), false);
    rest.remove_prefix(static_cast<size_t>(sent));
  }
  void* raw = nullptr;
  if (redisGetReply(&connection, &raw) != REDIS_OK) throw RedisFailure(connection.errstr, false);
  const std::unique_ptr<redisReply, void (*)(void*)> reply(static_cast<redisReply*>(raw), freeReplyObject);
  if (reply->type == REDIS_REPLY_INTEGER) return concat(reply->integer);
  if (reply->str == nullptr) return std::nullopt;
  std::string text(reply->str, reply->len);
  if (reply->type != REDIS_REPLY_ERROR) return text;
  if (text.starts_with("WRONGTYPE")) return std::nullopt;
  if (text.starts_with("NOPERM") || text.starts_with("READONLY")) throw RedisDenial(text);
  throw RedisFailure(std::string(before(text, ", with args")), false);
}

}  // namespace

RedisAddress RedisAddress::parse(std::string_view url) {
  if (url.starts_with("rediss://")) refuse_address("asks for TLS, which needs a tunnel such as stunnel");
  if (!url.starts_with("redis://") && !url.starts_with("valkey://")) refuse_address("does not start with redis://");
  const std::optional<Url> parts = parse_url(url);
  if (!parts) refuse_address("has no valid host or port, or has a % without two hex digits");
  const std::optional<int> database = parts->path.empty() ? 0 : parse_number<int>(parts->path);
  if (parts->port == 0 || !database || *database < 0) refuse_address("has no valid port or database");
  RedisAddress address{.host = parts->host, .port = parts->port.value_or(kDefaultPort), .database = *database};
  // A login without a colon is a password, as it is for redis-cli.
  address.password = parts->password.value_or(parts->user);
  if (parts->password) address.user = parts->user;
  return address;
}

std::string RedisAddress::name() const { return concat(host, ":", port); }

RedisClient::Connection RedisClient::take_idle() {
  const std::lock_guard lock(mutex_);
  if (const pid_t self = ::getpid(); std::exchange(owner_, self) != self)
    idle_.clear();  // After a fork, they are the parent's.
  Connection connection(nullptr, redisFree);
  if (idle_.empty()) return connection;
  connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

RedisClient::Connection RedisClient::connect() const {
  const timeval limit{.tv_sec = timeout_.count() / 1000, .tv_usec = timeout_.count() % 1000 * 1000};
  Connection connection(redisConnectWithTimeout(address_.host.c_str(), address_.port, limit), redisFree);
  if (!connection) throw std::bad_alloc();
  if (connection->err != 0 || redisSetTimeout(connection.get(), limit) != REDIS_OK)
    throw RedisFailure(connection->errstr, false);
  ::fcntl(connection->fd, F_SETFD, FD_CLOEXEC);
  if (!address_.user.empty()) exchange(*connection, {"AUTH", address_.user, address_.password});
  if (address_.user.empty() && !address_.password.empty()) exchange(*connection, {"AUTH", address_.password});
  if (address_.database != 0) exchange(*connection, {"SELECT", concat(address_.database)});
  return connection;
}

void RedisClient::keep_idle(Connection connection) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
}

/// Connects first if `connection` is null.
std::optional<std::string> RedisClient::call_on(Connection connection,
                                                std::initializer_list<std::string_view> command) {
  const Stopwatch stopwatch;
  try {
    if (!connection) connection = connect();
    std::optional<std::string> answer = exchange(*connection, command);
    keep_idle(std::move(connection));
    return answer;
  } catch (const RedisDenial& denial) {
    if (!connection) throw RedisFailure(denial.what(), false);  // A user who cannot log in can do nothing at all.
    keep_idle(std::move(connection));
    throw;
  } catch (const RedisFailure&) {
    if (stopwatch.seconds() < 0.9 * std::chrono::duration<double>(timeout_).count()) throw;
    throw RedisFailure(concat("no answer in ", timeout_.count(), " ms"), true);
  }
}

std::optional<std::string> RedisClient::call(std::initializer_list<std::string_view> command) {
  try {
    if (Connection idle = take_idle()) return call_on(std::move(idle), command);
  } catch (const RedisDenial&) {
    throw;
  } catch (const RedisFailure&) {
    // A restart closes idle connections, and a balancer may drop them without a word. Neither is an outage.
    const std::lock_guard lock(mutex_);
    idle_.clear();
  }
  return call_on({nullptr, redisFree}, command);
}

}  // namespace whittle::remote
