#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "processes.hpp"
#include "remote/http.hpp"
#include "remote/redis_client.hpp"

// These are real servers for a test, on loopback or on a socket in a scratch folder.

namespace whittle::testing {

class RedisServer {
 public:
  explicit RedisServer(std::vector<std::string> flags = {});

  /// The server comes back empty, on the same port.
  void restart();
  std::string url(std::string_view login = "") const { return concat("redis://", login, "127.0.0.1:", port_); }
  Process& process() { return *process_; }
  std::string call(std::initializer_list<std::string_view> command) const;
  /// Returns the names that match, with spaces between.
  std::string keys(std::string_view pattern) const;

 private:
  bool start();

  ScratchFolder folder_;
  std::vector<std::string> flags_;
  int port_ = 0;
  std::unique_ptr<Process> process_;
};

/// Runs `whittle serve` with a disk cache of its own. Unless the flags say otherwise, it listens on a socket.
class Server {
 public:
  explicit Server(std::vector<std::string> flags = {}, std::vector<std::string> variables = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  const std::string& address() const { return address_; }
  const ScratchFolder& folder() const { return folder_; }
  Process& process() { return *process_; }
  remote::HttpResponse send(remote::HttpRequest request) const;
  /// `arch` and `emit` default to sm_90 and ptx.
  remote::HttpResponse post(nlohmann::json body) const;
  int64_t metric(std::string_view name) const;
  /// Returns a client that cannot compile by itself.
  Compiler client() const;

 private:
  ScratchFolder folder_;
  std::unique_ptr<Process> process_;
  std::string address_;
};

}  // namespace whittle::testing
