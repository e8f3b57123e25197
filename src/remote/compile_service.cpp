#include "remote/compile_service.hpp"

#include "compiler/request_fields.hpp"
#include "compiler/worker_executor.hpp"
#include "compiler/worker_protocol.hpp"
#include "remote/answer_json.hpp"
#include "remote/request_json.hpp"
#include "support/cancellation.hpp"
#include "support/text.hpp"

namespace whittle::remote {
namespace {

using json::to_json;

constexpr const char* kJson = "application/json";
constexpr const char* kBytes = "application/octet-stream";

std::string as_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

unsigned status_for(ErrorKind kind) {
  if (kind == ErrorKind::compile) return 422;
  if (kind == ErrorKind::usage) return 400;
  return kind == ErrorKind::aborted ? 500 : 503;
}

}  // namespace

CompileService::CompileService(const CompilerOptions& options, size_t queue, const std::string& token)
    : token_(token.empty() ? std::nullopt : std::optional(digest_of(token))),
      installation_(options.nvrtc),
      compiler_identity_(compiler_identity(installation_.get())),
      pipeline_(options.cache, compiler::Caller::untrusted),
      pool_(pipeline_.cache(), options.workers, workers::Isolation::required),
      capacity_(pool_.size() + queue) {
  const workers::WorkerProcess trial(pipeline_.cache(), options.workers,
                                     compiler::encode_handshake(installation_.get(), compiler::Caller::untrusted));
}

HttpResponse CompileService::counted(unsigned status, const char* type, std::string body) {
  metrics_.count_response(status);
  HttpResponse response{status, {{"content-type", type}}, std::move(body)};
  if (status == 429 || status == 503) response.fields["retry-after"] = "1";
  if (status == 401) response.fields["www-authenticate"] = "Bearer";
  return response;
}

HttpResponse CompileService::refuse(unsigned status, const std::string& why) {
  return counted(status, kJson,
                 as_text(to_json(Failure{status == 429 ? ErrorKind::environment : ErrorKind::usage, why})));
}

HttpResponse CompileService::answer(const Outcome& outcome, AnswerForm form) {
  if (outcome.was_refused) return refuse(429, "the server's queue is full");
  if (!outcome.result) return counted(status_for(outcome.failure.kind), kJson, as_text(to_json(outcome.failure)));
  const Image image = compiler::CompileResult(outcome.result).image();
  if (form.is_code_only) return counted(200, kBytes, image.code());
  const cache::Dependencies* dependencies = form.has_dependencies ? outcome.result.cached.dependencies.get() : nullptr;
  return counted(200, kJson, as_text(write_answer(image, dependencies)));
}

bool CompileService::is_authorized(const HttpRequest& head) const {
  if (!token_) return true;
  const std::string authorization = head.field("authorization");
  // Digests are compared, so that the time taken says nothing of the token.
  return to_lower(authorization).starts_with("bearer ") && digest_of(trim(after(authorization, " "))) == token_;
}

std::optional<HttpResponse> CompileService::screen(const HttpRequest& head) {
  const std::string_view path = before(head.target, "?");
  if (path != "/healthz" && !is_authorized(head)) return refuse(401, "the bearer token is missing or wrong");
  if (head.fields.contains("origin")) return refuse(403, "the server answers no web page");
  if (path != "/v1/compile" && path != "/healthz" && path != "/metrics")
    return refuse(404, "the routes are POST /v1/compile, GET /healthz and GET /metrics");
  const char* const method = path == "/v1/compile" ? "POST" : "GET";
  const bool is_head_for_get = head.method == "HEAD" && path != "/v1/compile";
  if (head.method != method && !is_head_for_get) {
    HttpResponse response = refuse(405, concat(path, " takes ", method));
    response.fields["allow"] = method;
    return response;
  }
  if (path == "/healthz") return counted(200, "text/plain", "ok\n");
  if (path != "/metrics") return std::nullopt;
  return counted(200, "text/plain; version=0.0.4",
                 metrics_.text({in_flight_, capacity_, pool_.size(), pool_.workers_started()}));
}

void CompileService::handle(HttpRequest request, Respond respond) {
  const Stopwatch stopwatch;
  const AnswerForm form{.is_code_only = contains(request.field("accept"), kBytes),
                        .has_dependencies = request.field(kCompilerHeader) == compiler_identity_};
  const auto reply = [this, respond = std::move(respond), form](const Outcome& outcome) {
    respond(answer(outcome, form));
  };
  try {
    Request wanted = read_request(std::exchange(request.body, {}));
    if (compiler::CompileResult result = pipeline_.find_in_memory(wanted)) {
      metrics_.count_result(CacheOutcome::memory, stopwatch.seconds());
      return reply({std::move(result)});
    }
    submit(std::move(wanted), stopwatch, reply);
  } catch (const std::exception&) {
    reply({.failure = Failure::from(std::current_exception())});
  }
}

void CompileService::submit(Request request, const Stopwatch& stopwatch,
                            const std::function<void(const Outcome&)>& reply) {
  const Digest key = compiler::request_key(request, {});
  if (!claims_.try_claim(key, reply)) return metrics_.count_joined();
  const auto finish = [this, key, reply](const Outcome& outcome) {
    --in_flight_;
    Outcome for_waiters = outcome;
    for_waiters.result.report.cache = CacheOutcome::memory;  // Only the first request cost a compile.
    for_waiters.result.report.cache_key = CacheKey::source;
    claims_.release(key, for_waiters);
    reply(outcome);
  };
  if (++in_flight_ > capacity_) return finish({.was_refused = true});
  try {
    pool_.submit([this, finish, stopwatch, request = std::move(request)](workers::Pool::Slot& slot) {
      finish(compile(request, slot, stopwatch));
    });
  } catch (const std::exception&) {
    finish({.failure = Failure::from(std::current_exception())});
  }
}

CompileService::Outcome CompileService::compile(const Request& request, workers::Pool::Slot& slot,
                                                const Stopwatch& stopwatch) {
  try {
    throw_if_cancelled(shutdown_, compiler::source_name_of(request));
    compiler::WorkerExecutor worker(installation_, slot);
    compiler::CompileResult result = pipeline_.compile(request, std::array<compiler::Executor*, 1>{&worker}, shutdown_);
    metrics_.count_result(result.report.cache, stopwatch.seconds());
    return {std::move(result)};
  } catch (const std::exception&) {
    return {.failure = Failure::from(std::current_exception())};
  }
}

}  // namespace whittle::remote
