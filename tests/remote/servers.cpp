#include "servers.hpp"

#include <random>

#include "support/stopwatch.hpp"

namespace whittle::testing {

RedisServer::RedisServer(std::vector<std::string> flags) : flags_(std::move(flags)) {
  for (int tries = 0; tries < 20; ++tries) {
    port_ = 10000 + static_cast<int>(std::random_device()() % 20000);
    if (start()) return;
  }
  throw std::runtime_error("redis-server does not start; tools/dev test installs it. " + process_->errors());
}

bool RedisServer::start() {
  const std::string program = setting({}, "WHITTLE_TEST_REDIS");  // It may name valkey-server.
  std::vector<std::string> command{program.empty() ? "redis-server" : program,
                                   "--bind",
                                   "127.0.0.1",
                                   "--port",
                                   concat(port_),
                                   "--save",
                                   "",
                                   "--dir",
                                   folder_.path()};
  command.insert(command.end(), flags_.begin(), flags_.end());
  process_.reset();
  process_ = std::make_unique<Process>(command);
  eventually([this] { return !process_->is_running() || contains(process_->output(), "Ready to accept"); });
  return process_->is_running();
}

void RedisServer::restart() {
  if (!start()) throw std::runtime_error("redis-server does not restart: " + process_->output());
}

std::string RedisServer::call(std::initializer_list<std::string_view> command) const {
  return remote::RedisClient(remote::RedisAddress::parse(url()), std::chrono::seconds(20)).call(command).value_or("");
}

std::string RedisServer::keys(std::string_view pattern) const {
  return call({"EVAL", "return table.concat(redis.call('KEYS', ARGV[1]), ' ')", "0", pattern});
}

Server::Server(std::vector<std::string> flags, std::vector<std::string> variables) {
  if (std::ranges::count(flags, "--port") + std::ranges::count(flags, "--socket") == 0)
    flags.insert(flags.end(), {"--socket", folder_ / "s"});
  flags.insert(flags.begin(), {program_path("whittle"), "serve"});
  variables.push_back("WHITTLE_CACHE_DIR=" + (folder_ / "cache"));
  process_ = std::make_unique<Process>(flags, variables);
  eventually([this] { return !process_->is_running() || process_->output().ends_with('\n'); });
  address_ = trim(after(process_->output(), "listening on "));
  if (address_.empty()) throw std::runtime_error("whittle serve does not start: " + process_->errors());
}

Server::~Server() {
  // A sanitizer in the server or in a worker reports here, whatever the test saw.
  EXPECT_FALSE(contains(process_->errors(), "Sanitizer") || contains(process_->errors(), "runtime error"))
      << process_->errors();
}

remote::HttpResponse Server::send(remote::HttpRequest request) const {
  return exchange(remote::Address::parse(address_), std::move(request), [stopwatch = Stopwatch()] {
    if (stopwatch.seconds() > 100) throw std::runtime_error("the server hangs");
  });
}

remote::HttpResponse Server::post(nlohmann::json body) const {
  body.emplace("arch", "sm_90");
  body.emplace("emit", "ptx");
  return send({"POST", "/v1/compile", {}, body.dump()});
}

int64_t Server::metric(std::string_view name) const {
  return parse_number<int64_t>(before(after(send({"GET", "/metrics"}).body, concat("\nwhittle_", name, " ")), "\n"))
      .value_or(-1);
}

Compiler Server::client() const {
  return Compiler({.cache = {.use_disk = false}, .nvrtc = "/nowhere/libnvrtc.so", .server = address_});
}

}  // namespace whittle::testing
