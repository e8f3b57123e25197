#pragma once

#include <atomic>

#include "remote/answer_json.hpp"
#include "remote/http.hpp"
#include "support/failure.hpp"
#include "whittle/compiler.hpp"

namespace whittle::remote {

/// The server could not be asked, stayed busy, or refused a request that a local NVRTC might take.
struct ServerUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ServerAnswer {
  std::optional<compiler::Compiled> compiled{};
  Failure failure{};                  ///< Without a result, this says why the compile failed.
  std::vector<std::string> sought{};  ///< The answer holds only if none of these paths exists on the client.
};

/// Speaks to one `whittle serve`. Any thread may use it.
class ServerClient {
 public:
  /// Throws a usage Error for a malformed address or token. `compiler_identity` is empty if there is no local NVRTC.
  ServerClient(std::string_view address, const CompilerOptions& options, std::string compiler_identity);

  /// The request must name no file to read. Throws ServerUnavailable, or an Error if it is cancelled or overdue.
  ServerAnswer compile(const Request& request, const FileListing& files, const Cancellation& cancellation);

  const Address& address() const { return address_; }
  /// A server that did not answer is left alone for a while, because each try costs seconds.
  bool is_paused() const { return std::chrono::steady_clock::now() < paused_until_.load(); }

 private:
  HttpResponse post(const std::string& body, const std::function<void()>& check_abort);
  HttpResponse post_until_not_busy(const std::string& body, const std::function<void()>& check_abort);

  const Address address_;
  const std::string token_;
  const std::string compiler_identity_;
  const std::chrono::milliseconds deadline_;
  std::atomic<std::chrono::steady_clock::time_point> paused_until_{};
};

}  // namespace whittle::remote
