#pragma once

#include "compiler/pipeline.hpp"
#include "remote/folder_watch.hpp"
#include "remote/http.hpp"
#include "remote/metrics.hpp"
#include "remote/request_json.hpp"
#include "remote/shared_compiles.hpp"
#include "support/failure.hpp"
#include "support/stopwatch.hpp"
#include "whittle/compiler.hpp"
#include "workers/pool.hpp"

namespace whittle::remote {

/// The routes of `whittle serve`, as docs/openapi.json describes them.
class CompileService final : public HttpHandler {
 public:
  /// `queue` is how many distinct requests may wait for a worker. Throws Error unless a confined worker compiles.
  CompileService(const CompilerOptions& options, size_t queue, const std::string& token);

  std::optional<HttpResponse> screen(const HttpRequest& head) override;
  OnLeaving handle(HttpRequest request, Respond respond) override;
  HttpResponse refuse(unsigned status, const std::string& why) override;
  void cancel_work() override { compiles_.cancel_all(); }

 private:
  /// How a compile ended. It has a result or else a failure.
  struct Outcome {
    compiler::CompileResult result{};
    Failure failure{};
    bool was_refused = false;  ///< The queue was full.
    std::shared_ptr<const ReceivedRequest> request{};
  };

  struct AnswerForm {
    bool is_code_only;
    bool has_dependencies;
    bool has_sought_paths;
  };

  OnLeaving submit(const std::shared_ptr<const ReceivedRequest>& request, const Digest& key, const Stopwatch& stopwatch,
                   SharedCompiles<Outcome>::Reply reply);
  Outcome compile(const std::shared_ptr<const ReceivedRequest>& request, workers::Pool::Slot& slot,
                  const Cancellation& cancellation, const Stopwatch& stopwatch);
  std::vector<std::string> sought_paths(const Outcome& outcome);
  bool is_authorized(const HttpRequest& head) const;
  HttpResponse answer(const Outcome& outcome, AnswerForm form);
  HttpResponse counted(unsigned status, const char* type, std::string body);

  const std::optional<Digest> token_;
  Metrics metrics_;
  toolkit::LazyInstallation installation_;
  const std::string compiler_identity_;
  compiler::Pipeline pipeline_;
  FolderWatch toolkit_watch_;
  SharedCompiles<Outcome> compiles_;
  std::atomic<size_t> in_flight_ = 0;
  workers::Pool pool_;  ///< The pool comes after the members that its tasks use, because its destructor finishes them.
  const size_t capacity_;
};

}  // namespace whittle::remote
