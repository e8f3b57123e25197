#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "cache/redis_client.hpp"
#include "helpers.hpp"
#include "service/http.hpp"

// Real servers for a test, on loopback or in a scratch folder, and what tests of processes share.

namespace whittle::testing {

/// Waits up to a minute for it.
bool eventually(const std::function<bool()>& condition);
std::vector<pid_t> children_of(pid_t parent);
/// False for a zombie too.
bool is_alive(pid_t process);
/// A line of /proc/PID/status, such as "VmRSS".
int64_t status_of(pid_t process, std::string_view field);

/// Its code holds the number, from 1,000 on.
Request numbered_request(int number);
/// Keeps NVRTC busy for hours, in little memory.
Request endless_request(int variant = 0);
/// A worker of `parent` that is well into a compile.
pid_t busy_worker_of(pid_t parent);

class RedisServer {
 public:
  explicit RedisServer(std::vector<std::string> flags = {});

  /// On the same port, and empty.
  void restart();
  std::string url(std::string_view login = "") const { return concat("redis://", login, "127.0.0.1:", port_); }
  cli::Process& process() { return *process_; }
  std::string call(std::initializer_list<std::string_view> command) const;
  /// The names that match, with spaces between.
  std::string keys(std::string_view pattern) const;

 private:
  bool start();

  ScratchFolder folder_;
  std::vector<std::string> flags_;
  int port_ = 0;
  std::unique_ptr<cli::Process> process_;
};

/// `whittle serve` with a disk cache of its own, and without flags, a socket.
class Server {
 public:
  explicit Server(std::vector<std::string> flags = {}, std::vector<std::string> variables = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  const std::string& address() const { return address_; }
  const ScratchFolder& folder() const { return folder_; }
  cli::Process& process() { return *process_; }
  service::HttpResponse send(service::HttpRequest request) const;
  /// `arch` and `emit` default to sm_90 and ptx.
  service::HttpResponse post(nlohmann::json body) const;
  int64_t metric(std::string_view name) const;
  /// It cannot compile by itself.
  Compiler client() const;

 private:
  ScratchFolder folder_;
  std::unique_ptr<cli::Process> process_;
  std::string address_;
};

}  // namespace whittle::testing
