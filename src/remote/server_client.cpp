#include "remote/server_client.hpp"

#include <random>
#include <thread>

#include "remote/request_json.hpp"
#include "support/cancellation.hpp"
#include "support/log.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace whittle::remote {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kPauseAfterSilence(30);
constexpr std::chrono::seconds kLongestSilence(2);
constexpr int kMostTriesWhileBusy = 10;

/// A long compile and a frozen server look alike, but only the first lets /healthz answer.
void require_alive(const Address& address) {
  try {
    exchange(address, {"GET", "/healthz"}, [asked = Clock::now()] {
      if (Clock::now() - asked > kLongestSilence) throw Timeout("it does not answer");
    });
  } catch (const Timeout&) {
    throw;
  } catch (const std::runtime_error& error) {
    log_debug(error.what());  // A server that is shutting down refuses, but still answers what it has taken.
  }
}

}  // namespace

ServerClient::ServerClient(std::string_view address, const CompilerOptions& options, std::string compiler_identity)
    : address_(Address::parse(address)),
      token_(setting(options.server_token, "WHITTLE_TOKEN")),
      compiler_identity_(std::move(compiler_identity)),
      deadline_(options.workers.deadline) {
  if (token_.find_first_of("\r\n") != std::string::npos)
    throw Error(ErrorKind::usage, "the server's token must be one line");
}

HttpResponse ServerClient::post(const std::string& body, const std::function<void()>& check_abort) {
  HttpRequest request{"POST", "/v1/compile", {{"content-type", "application/json"}}, body};
  request.fields[kCompilerHeader] = compiler_identity_.empty() ? "none" : compiler_identity_;
  if (!token_.empty()) request.fields["authorization"] = "Bearer " + token_;
  try {
    return exchange(address_, std::move(request), [&, heard = Clock::now()]() mutable {
      check_abort();
      if (Clock::now() - heard < kLongestSilence) return;
      require_alive(address_);
      heard = Clock::now();
    });
  } catch (const Error&) {
    throw;
  } catch (const Timeout& silence) {
    paused_until_ = Clock::now() + kPauseAfterSilence;
    throw ServerUnavailable(silence.what());
  } catch (const std::runtime_error& error) {
    throw ServerUnavailable(error.what());
  }
}

HttpResponse ServerClient::post_until_not_busy(const std::string& body, const std::function<void()>& check_abort) {
  HttpResponse response = post(body, check_abort);
  for (int tries = 1; response.status == 429 && tries < kMostTriesWhileBusy; ++tries) {
    const int asked_seconds = std::clamp(parse_number<int>(response.fields["retry-after"]).value_or(1), 1, 5);
    // The pause is up to half as long again, at random, or the ranks of a job would all come back together.
    const double seconds = asked_seconds * (1 + std::random_device()() % 100 / 200.0);
    for (const Stopwatch pause; pause.seconds() < seconds; check_abort())
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    response = post(body, check_abort);
  }
  return response;
}

ServerAnswer ServerClient::compile(const Request& request, const FileListing& files, const Cancellation& cancellation) {
  const auto check_abort = [&, stopwatch = Stopwatch()] {
    throw_if_cancelled(cancellation, request.file);
    if (stopwatch.seconds() < std::chrono::duration<double>(deadline_).count()) return;
    throw Error(ErrorKind::aborted, concat("the server did not compile '", request.file, "' by the deadline of ",
                                           deadline_.count(), " ms"));
  };
  const HttpResponse response = post_until_not_busy(write_request(request, files), check_abort);
  ServerAnswer answer;
  try {
    const Json body = Json::parse(response.body);
    answer.sought = body.value("sought", answer.sought);
    if (response.status == 200) {
      answer.compiled = read_answer(body);
      return answer;
    }
    answer.failure = json::failure_from(body);
  } catch (const std::exception&) {
    throw ServerUnavailable(concat("its answer, with status ", response.status, ", is not Whittle's"));
  }
  // An aborted compile is passed on too, because what crashed a worker there would crash the caller here.
  if (answer.failure.kind == ErrorKind::compile || answer.failure.kind == ErrorKind::aborted) return answer;
  throw ServerUnavailable(answer.failure.message);
}

}  // namespace whittle::remote
