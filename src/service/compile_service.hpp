#pragma once

#include <unordered_map>

#include "service/http.hpp"
#include "service/metrics.hpp"
#include "support/failure.hpp"
#include "support/stopwatch.hpp"
#include "workers/pool.hpp"

namespace whittle::service {

/// The routes of `whittle serve`, as docs/openapi.json describes them.
class CompileService final : public HttpHandler {
 public:
  /// `queue` is how many distinct requests may wait for a worker. Throws Error unless a confined worker compiles.
  CompileService(const CompilerOptions& options, size_t queue, const std::string& token);

  std::optional<HttpResponse> screen(const HttpRequest& head) override;
  void handle(HttpRequest request, Respond respond) override;
  HttpResponse refuse(unsigned status, const std::string& why) override;
  void hurry() override { shutdown_.cancel(); }

 private:
  struct Waiter {
    Respond respond;
    bool wants_bytes;
  };

  void submit(Request request, Waiter waiter, const Stopwatch& stopwatch);
  HttpResponse answer(const Image& image, bool wants_bytes);
  HttpResponse answer(const Failure& failure);
  HttpResponse counted(unsigned status, const char* type, std::string body);

  const std::optional<Digest> token_;
  Metrics metrics_;
  Cancellation shutdown_;
  std::mutex mutex_;
  std::unordered_map<Digest, std::vector<Waiter>, DigestHash> in_flight_;
  compile::Pipeline pipeline_;
  workers::Pool pool_;
  const size_t capacity_;
};

}  // namespace whittle::service
