#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "service/address.hpp"

// The little of HTTP that Whittle needs, so that only two files include the library behind it.

namespace whittle::service {

struct HttpRequest {
  std::string method{};
  std::string target{};
  std::map<std::string, std::string> fields{};  ///< By their names in lower case.
  std::string body{};

  std::string field(const std::string& name) const { return fields.contains(name) ? fields.at(name) : ""; }
};

struct HttpResponse {
  unsigned status = 200;
  std::map<std::string, std::string> fields{};  ///< By their names in lower case.
  std::string body{};
};

/// A failure that cost time, so that trying again is dear.
struct NoAnswer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One exchange, on a connection of its own. `watch` is called every few milliseconds, and gives up by throwing.
/// Throws std::runtime_error, and NoAnswer if connecting takes longer than a second.
HttpResponse exchange(const Address& address, HttpRequest request, const std::function<void()>& watch);

/// What a server does with its requests. Any thread may call it.
class HttpHandler {
 public:
  /// Any thread may call it, once.
  using Respond = std::function<void(HttpResponse)>;

  HttpHandler() = default;
  HttpHandler(const HttpHandler&) = delete;
  HttpHandler& operator=(const HttpHandler&) = delete;
  virtual ~HttpHandler() = default;

  /// Sees the request before its body is read, and may answer it then.
  virtual std::optional<HttpResponse> screen(const HttpRequest& head) = 0;
  virtual void handle(HttpRequest request, Respond respond) = 0;
  /// The response for a request that the server itself turns down.
  virtual HttpResponse refuse(unsigned status, const std::string& why) = 0;
  /// Work that is under way should end now.
  virtual void hurry() = 0;
};

struct HttpLimits {
  size_t body_bytes = 0;
  size_t head_bytes = size_t{16} << 10U;
  size_t head_fields = 64;
  size_t connections = 0;
  size_t all_body_bytes = size_t{512} << 20U;  ///< Of the requests that are being read or served.
  std::chrono::milliseconds transfer{10'000};  ///< To wait for a head, to read a body, and to write a response.
  std::chrono::milliseconds grace{20'000};     ///< For the work in hand, after being told to stop.
};

class HttpServer {
 public:
  /// Listens at once. A Unix socket is open to this user alone. Throws Error.
  HttpServer(const Address& address, bool may_leave_loopback, const HttpLimits& limits, HttpHandler& handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  /// With the port that was chosen, where 0 was given.
  const Address& address() const;
  /// Serves until SIGTERM or SIGINT, and then until the requests in hand are answered. A second signal hurries them.
  void run(unsigned threads);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace whittle::service
