#pragma once

#include <atomic>
#include <functional>

#include "service/http.hpp"
#include "toolkit/installation.hpp"
#include "whittle/compiler.hpp"

namespace whittle::service {

/// Has a server compile. Any thread may use it.
class Client {
 public:
  /// Throws a usage Error for an address or a token that cannot be one.
  Client(std::string_view address, const CompilerOptions& options);

  /// Where the server is down, busy for long, or refuses what NVRTC might take, warns once and calls `locally`.
  Image compile(const Request& request, const Cancellation& cancellation, const std::function<Image()>& locally);

 private:
  /// The server could not be asked, or would not compile.
  struct Unserved : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  Image ask(const Request& request, const Cancellation& cancellation);
  HttpResponse post(const std::string& body, const std::function<void()>& watch);

  const Address address_;
  const std::string token_;
  const toolkit::Installation installation_;
  const std::chrono::milliseconds deadline_;
  std::atomic<std::chrono::steady_clock::time_point> paused_until_{};
  std::atomic<bool> warned_ = false;
};

}  // namespace whittle::service
