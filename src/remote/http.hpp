#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "remote/server_address.hpp"

// This is the little of HTTP that Whittle needs, so that only two files include the library behind it.

namespace whittle::remote {

struct HttpRequest {
  std::string method{};
  std::string target{};  ///< A server gets the path and the query, even if the client has put a host before them.
  std::map<std::string, std::string> fields{};  ///< The names are in lower case. A repeated field is one list.
  std::string body{};

  std::string field(const std::string& name) const { return fields.contains(name) ? fields.at(name) : ""; }
};

struct HttpResponse {
  unsigned status = 200;
  std::map<std::string, std::string> fields{};  ///< The names are in lower case.
  std::string body{};
};

/// This failure cost time, so trying again would be expensive.
struct Timeout : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Sends one request on a connection of its own. `check_abort` is called every few milliseconds, and ends the wait by
/// throwing.
/// Throws std::runtime_error, and Timeout if connecting takes longer than a second.
HttpResponse exchange(const Address& address, HttpRequest request, const std::function<void()>& check_abort);

/// A server passes its requests to a handler. Any thread may call it.
class HttpHandler {
 public:
  /// Any thread may call it, once.
  using Respond = std::function<void(HttpResponse)>;

  /// The server calls this at most once, if the client leaves before it is answered. It may be empty.
  using OnLeaving = std::function<void()>;

  HttpHandler() = default;
  HttpHandler(const HttpHandler&) = delete;
  HttpHandler& operator=(const HttpHandler&) = delete;
  virtual ~HttpHandler() = default;

  /// Sees the request before its body is read, and may answer it then.
  virtual std::optional<HttpResponse> screen(const HttpRequest& head) = 0;
  virtual OnLeaving handle(HttpRequest request, Respond respond) = 0;
  /// Returns the response for a request that the server itself turns down.
  virtual HttpResponse refuse(unsigned status, const std::string& why) = 0;
  /// Asks for the work that is under way to end now.
  virtual void cancel_work() = 0;
};

struct HttpLimits {
  size_t body_bytes = 0;
  size_t head_bytes = size_t{16} << 10U;
  size_t head_fields = 64;
  size_t connections = 0;
  size_t all_body_bytes = size_t{512} << 20U;  ///< This caps the sum over the requests that are being read or served.
  /// This limits each of waiting for a head, reading a body and writing a response.
  std::chrono::milliseconds transfer{10'000};
  std::chrono::milliseconds grace{20'000};  ///< After the server is told to stop, the work in hand may take this long.
};

class HttpServer {
 public:
  /// Listens at once. A Unix socket is open to this user alone. Throws Error.
  HttpServer(const Address& address, bool may_leave_loopback, const HttpLimits& limits, HttpHandler& handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  /// If port 0 was given, the address has the port that was chosen.
  const Address& address() const;
  /// Serves until SIGTERM or SIGINT, and then until the requests in hand are answered. A second signal hurries them.
  void run(unsigned threads);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace whittle::remote
