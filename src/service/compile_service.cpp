#include "service/compile_service.hpp"

#include "service/image_json.hpp"
#include "service/request_json.hpp"
#include "support/text.hpp"

namespace whittle::service {
namespace {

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
      pipeline_(options, compile::Client::untrusted),
      pool_(pipeline_, options.workers),
      capacity_(pool_.size() + queue) {
  const workers::WorkerProcess trial(pipeline_, options.workers);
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

HttpResponse CompileService::answer(const Failure& failure) {
  return counted(status_for(failure.kind), kJson, as_text(to_json(failure)));
}

HttpResponse CompileService::answer(const Image& image, bool wants_bytes) {
  return wants_bytes ? counted(200, kBytes, image.code()) : counted(200, kJson, as_text(to_answer(image)));
}

std::optional<HttpResponse> CompileService::screen(const HttpRequest& head) {
  const std::string_view path = before(head.target, "?");
  const std::string authorization = head.field("authorization");
  // Digests are compared, so that the time taken says nothing of the token.
  const bool is_authorized = !token_ || (to_lower(authorization).starts_with("bearer ") &&
                                         digest_of(trim(after(authorization, " "))) == token_);
  if (path != "/healthz" && !is_authorized) return refuse(401, "the bearer token is missing or wrong");
  if (head.fields.contains("origin")) return refuse(403, "the server answers no web page");
  if (path != "/v1/compile" && path != "/healthz" && path != "/metrics")
    return refuse(404, "the routes are POST /v1/compile, GET /healthz and GET /metrics");
  const char* const method = path == "/v1/compile" ? "POST" : "GET";
  if (head.method != method && (head.method != "HEAD" || path == "/v1/compile")) {
    HttpResponse response = refuse(405, concat(path, " takes ", method));
    response.fields["allow"] = method;
    return response;
  }
  if (path == "/healthz") return counted(200, "text/plain", "ok\n");
  if (path != "/metrics") return std::nullopt;
  const std::lock_guard lock(mutex_);
  return counted(200, "text/plain; version=0.0.4",
                 metrics_.text({in_flight_.size(), capacity_, pool_.size(), pool_.workers_started()}));
}

void CompileService::handle(HttpRequest request, Respond respond) {
  const Stopwatch stopwatch;
  const bool wants_bytes = contains(request.field("accept"), kBytes);
  try {
    Request wanted = read_request(std::exchange(request.body, {}));
    if (const std::optional<Image> image = pipeline_.recall(wanted)) {
      metrics_.count_result(CacheOutcome::memory, stopwatch.seconds());
      return respond(answer(*image, wants_bytes));
    }
    submit(std::move(wanted), {respond, wants_bytes}, stopwatch);
  } catch (const std::exception&) {
    respond(answer(Failure::from(std::current_exception())));
  }
}

void CompileService::submit(Request request, Waiter waiter, const Stopwatch& stopwatch) {
  const Digest key = compile::request_key(request, request.source);
  const std::lock_guard lock(mutex_);
  if (const auto equal = in_flight_.find(key); equal != in_flight_.end()) {
    metrics_.count_joined();
    equal->second.push_back(std::move(waiter));
    return;
  }
  if (in_flight_.size() >= capacity_) return waiter.respond(refuse(429, "the server's queue is full"));
  pool_.submit([this, key, stopwatch, request = std::move(request)](const workers::Pool::Compile& compile) {
    std::optional<Image> image;
    Failure failure;
    try {
      image = compile(request, shutdown_);
      metrics_.count_result(image->report().cache, stopwatch.seconds());
    } catch (const std::exception&) {
      failure = Failure::from(std::current_exception());
    }
    std::unique_lock finishing(mutex_);
    const std::vector<Waiter> waiters = std::move(in_flight_.extract(key).mapped());
    finishing.unlock();
    for (const Waiter& one : waiters) {
      one.respond(image ? answer(*image, one.wants_bytes) : answer(failure));
      if (!image) continue;
      Report report = image->report();
      report.cache = CacheOutcome::memory;  // It was compiled for the first alone.
      image = Image(image->data(), std::move(report));
    }
  });
  in_flight_[key].push_back(std::move(waiter));
}

}  // namespace whittle::service
