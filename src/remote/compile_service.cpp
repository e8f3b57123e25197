#include "remote/compile_service.hpp"

#include "compiler/request_fields.hpp"
#include "compiler/worker_executor.hpp"
#include "compiler/worker_protocol.hpp"
#include "remote/answer_json.hpp"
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

/// Tells whether the Accept field names bytes, and likes them no less than JSON.
bool wants_bytes(const std::string& accept) {
  std::map<std::string, double> qualities;
  for (const std::string_view range : split(accept, ',')) {
    double& quality = qualities[std::string(trim(before(range, ";")))] = 1;
    for (const std::string_view parameter : split(after(range, ";"), ';')) {
      if (trim(parameter).starts_with("q=")) quality = parse_number<double>(trim(parameter).substr(2)).value_or(1);
    }
  }
  const char* const json =
      qualities.contains(kJson) ? kJson : (qualities.contains("application/*") ? "application/*" : "*/*");
  return qualities[kBytes] > 0 && qualities[kBytes] >= qualities[json];
}

}  // namespace

CompileService::CompileService(const CompilerOptions& options, size_t queue, const std::string& token)
    : token_(token.empty() ? std::nullopt : std::optional(digest_of(token))),
      installation_(options.nvrtc),
      compiler_identity_(compiler_identity(installation_.get())),
      pipeline_(options.cache, compiler::Caller::untrusted),
      toolkit_watch_(installation_.get().include_dirs),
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

std::vector<std::string> CompileService::sought_paths(const Outcome& outcome) {
  const auto& [request, sent] = *outcome.request;
  // A result from a cache has sought nothing this time, but it rests on what its first compile did not find.
  if (const auto& dependencies = outcome.result.cached.dependencies)
    dependencies->note_missing(
        compiler::Job(request, installation_.get(), compiler::Caller::untrusted, sent).input.paths);
  return sent->missing_paths();
}

HttpResponse CompileService::answer(const Outcome& outcome, AnswerForm form) {
  if (outcome.was_refused) return refuse(429, "the server's queue is full");
  Json body;
  if (outcome.result) {
    const Image image = compiler::CompileResult(outcome.result).image();
    if (form.is_code_only) return counted(200, kBytes, image.code());
    body = write_answer(image, form.has_dependencies ? outcome.result.cached.dependencies.get() : nullptr);
  } else {
    body = to_json(outcome.failure);
  }
  if (outcome.request && (form.has_sought_paths || !outcome.request->sent->listing().is_empty()))
    body["sought"] = sought_paths(outcome);
  return counted(outcome.result ? 200 : status_for(outcome.failure.kind), kJson, as_text(body));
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

HttpHandler::OnLeaving CompileService::handle(HttpRequest request, Respond respond) {
  const Stopwatch stopwatch;
  const AnswerForm form{.is_code_only = wants_bytes(to_lower(request.field("accept"))),
                        .has_dependencies = request.field(kCompilerHeader) == compiler_identity_,
                        .has_sought_paths = request.fields.contains(kCompilerHeader)};
  const auto reply = [this, respond = std::move(respond), form](const Outcome& outcome) {
    respond(answer(outcome, form));
  };
  try {
    const auto wanted = std::make_shared<const ReceivedRequest>(read_request(std::exchange(request.body, {})));
    const Digest key = compiler::request_key(wanted->request, {}, wanted->sent.get());
    // The sent files are in the key, so only the toolkit's can change under a result.
    compiler::CompileResult result = pipeline_.find_in_memory(key, toolkit_watch_.epoch());
    if (!result) return submit(wanted, key, stopwatch, reply);
    metrics_.count_result(CacheOutcome::memory, stopwatch.seconds());
    reply({.result = std::move(result), .request = wanted});
  } catch (const std::exception&) {
    reply({.failure = Failure::from(std::current_exception())});
  }
  return {};
}

HttpHandler::OnLeaving CompileService::submit(const std::shared_ptr<const ReceivedRequest>& request, const Digest& key,
                                              const Stopwatch& stopwatch, SharedCompiles<Outcome>::Reply reply) {
  const auto [shared, is_first] = compiles_.join(key, std::move(reply));
  const auto finish = [this, compile = shared](Outcome outcome) {
    --in_flight_;
    for (const auto& reply_to_client : compiles_.finish(*compile)) {
      reply_to_client(outcome);
      outcome.result.report.cache = CacheOutcome::memory;  // Only the first request cost a compile.
      outcome.result.report.cache_key = CacheKey::source;
    }
  };
  if (!is_first) {
    metrics_.count_joined();
  } else if (++in_flight_ > capacity_) {
    finish({.was_refused = true});
  } else {
    try {
      pool_.submit([this, finish, stopwatch, request, cancellation = shared->cancellation](workers::Pool::Slot& slot) {
        finish(compile(request, slot, cancellation, stopwatch));
      });
    } catch (const std::exception&) {
      finish({.failure = Failure::from(std::current_exception())});
    }
  }
  return [this, compile = shared] { compiles_.leave(*compile); };
}

CompileService::Outcome CompileService::compile(const std::shared_ptr<const ReceivedRequest>& request,
                                                workers::Pool::Slot& slot, const Cancellation& cancellation,
                                                const Stopwatch& stopwatch) {
  Outcome outcome{.request = request};
  try {
    throw_if_cancelled(cancellation, compiler::source_name_of(request->request));
    compiler::WorkerExecutor worker(installation_, slot);
    outcome.result =
        pipeline_.compile(request->request, std::array<compiler::Executor*, 1>{&worker}, cancellation, request->sent);
    metrics_.count_result(outcome.result.report.cache, stopwatch.seconds());
  } catch (const std::exception&) {
    outcome.failure = Failure::from(std::current_exception());
  }
  return outcome;
}

}  // namespace whittle::remote
