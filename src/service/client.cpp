#include "service/client.hpp"

#include <random>
#include <thread>

#include "compile/user_headers.hpp"
#include "service/image_json.hpp"
#include "service/request_json.hpp"
#include "support/log.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace whittle::service {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kPauseAfterSilence(30);
constexpr std::chrono::seconds kLongestSilence(2);
constexpr int kMostTriesWhileBusy = 10;

/// Only to tell the toolkit's include folders from the user's. A client needs none.
toolkit::Installation installation_if_any(const std::string& nvrtc) {
  try {
    return toolkit::find_installation(nvrtc);
  } catch (const Error&) {
    return {};
  }
}

/// A long compile and a frozen server look alike, but only the first lets /healthz answer.
void require_alive(const Address& address) {
  try {
    exchange(address, {"GET", "/healthz"}, [asked = Clock::now()] {
      if (Clock::now() - asked > kLongestSilence) throw NoAnswer("it does not answer");
    });
  } catch (const NoAnswer&) {
    throw;
  } catch (const std::runtime_error& error) {
    log_debug(error.what());  // One that is shutting down refuses, and still answers what it has taken.
  }
}

}  // namespace

Client::Client(std::string_view address, const CompilerOptions& options)
    : address_(Address::parse(address)),
      token_(setting(options.server_token, "WHITTLE_TOKEN")),
      installation_(installation_if_any(options.nvrtc)),
      deadline_(options.workers.deadline) {
  if (token_.find_first_of("\r\n") != std::string::npos)
    throw Error(ErrorKind::usage, "the server's token must be one line");
}

HttpResponse Client::post(const std::string& body, const std::function<void()>& watch) {
  HttpRequest request{"POST", "/v1/compile", {{"content-type", "application/json"}}, body};
  if (!token_.empty()) request.fields["authorization"] = "Bearer " + token_;
  try {
    return exchange(address_, std::move(request), [&, heard = Clock::now()]() mutable {
      watch();
      if (Clock::now() - heard < kLongestSilence) return;
      require_alive(address_);
      heard = Clock::now();
    });
  } catch (const Error&) {
    throw;
  } catch (const NoAnswer& silence) {
    paused_until_ = Clock::now() + kPauseAfterSilence;
    throw Unserved(silence.what());
  } catch (const std::runtime_error& error) {
    throw Unserved(error.what());
  }
}

Image Client::ask(const Request& request, const Cancellation& cancellation) {
  const Stopwatch stopwatch;
  const Request packed = compile::pack(request, installation_);
  if (Clock::now() < paused_until_.load()) throw Unserved("it did not answer a moment ago");
  const auto watch = [&] {
    if (cancellation.is_cancelled())
      throw Error(ErrorKind::cancelled, concat("the compile of '", packed.file, "' was cancelled"));
    if (stopwatch.seconds() >= std::chrono::duration<double>(deadline_).count())
      throw Error(ErrorKind::aborted, concat("the server did not compile '", packed.file, "' by the deadline of ",
                                             deadline_.count(), " ms"));
  };
  std::string body;
  try {
    body = write_request(packed);
  } catch (const Error& error) {
    throw Unserved(error.what());
  }
  HttpResponse response = post(body, watch);
  for (int tries = 1; response.status == 429 && tries < kMostTriesWhileBusy; ++tries) {
    // Spread out, or the ranks of a job would all come back together.
    const double seconds = std::clamp(parse_number<int>(response.fields["retry-after"]).value_or(1), 1, 5) *
                           (1 + std::random_device()() % 100 / 200.0);
    for (const Stopwatch pause; pause.seconds() < seconds; watch())
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    response = post(body, watch);
  }

  Failure failure;
  try {
    const Json answer = Json::parse(response.body);
    if (response.status == 200) {
      const Image image = image_from(answer);
      Report report = image.report();
      report.seconds = stopwatch.seconds();
      if (!request.exact_header.empty()) report.header_mode = HeaderMode::exact;
      return {image.data(), std::move(report)};
    }
    failure = failure_from(answer);
  } catch (const std::exception&) {
    throw Unserved(concat("its answer, with status ", response.status, ", is not Whittle's"));
  }
  // What crashed a worker there would crash the caller here.
  if (failure.kind == ErrorKind::compile || failure.kind == ErrorKind::aborted) failure.raise();
  throw Unserved(failure.message);
}

Image Client::compile(const Request& request, const Cancellation& cancellation, const std::function<Image()>& locally) {
  std::string problem;
  try {
    return ask(request, cancellation);
  } catch (const Unserved& unserved) {
    problem = concat("the server at ", address_.name(), " did not compile (", unserved.what(), ")");
  }
  if (!warned_.exchange(true)) log_warning(problem + "; compiling locally");
  try {
    return locally();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::environment) throw;
    throw Error(error.kind(), concat(problem, ", and ", error.what()), error.call(), error.status());
  }
}

}  // namespace whittle::service
