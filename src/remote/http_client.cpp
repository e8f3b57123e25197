#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "remote/http.hpp"
#include "support/text.hpp"

namespace whittle::remote {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Protocol = asio::generic::stream_protocol;
using boost::system::error_code;

std::vector<Protocol::endpoint> endpoints_of(const Address& address, asio::io_context& context) {
  if (!address.socket.empty()) return {asio::local::stream_protocol::endpoint(address.socket)};
  std::vector<Protocol::endpoint> endpoints;
  for (const auto& found : asio::ip::tcp::resolver(context).resolve(address.host, concat(address.port)))
    endpoints.emplace_back(found.endpoint());
  return endpoints;
}

}  // namespace

HttpResponse exchange(const Address& address, HttpRequest request, const std::function<void()>& check_abort) {
  using Clock = std::chrono::steady_clock;
  constexpr uint64_t kMostAnswerBytes = uint64_t{1} << 30U;
  http::request<http::string_body> message(http::string_to_verb(request.method), request.target, 11,
                                           std::move(request.body));
  message.set(http::field::host, address.socket.empty() ? std::string(after(address.name(), "://")) : "localhost");
  for (const auto& [name, value] : request.fields) message.set(name, value);
  message.keep_alive(false);
  message.prepare_payload();
  boost::beast::flat_buffer buffer(kMostAnswerBytes);
  buffer.reserve(size_t{64} << 10U);
  http::response_parser<http::string_body> parser;
  parser.body_limit(kMostAnswerBytes);

  std::optional<error_code> outcome;
  const auto finish = [&outcome](const error_code& error, auto... /*bytes*/) { outcome = error; };
  asio::io_context context(1);
  Protocol::socket socket(context);
  const auto wait = [&](Clock::time_point deadline) {
    for (context.restart(); !outcome; context.run_one_for(std::chrono::milliseconds(10))) {
      check_abort();
      if (Clock::now() > deadline) socket.close();
    }
    return *std::exchange(outcome, std::nullopt);
  };

  error_code error = asio::error::host_not_found;
  for (const Protocol::endpoint& endpoint : endpoints_of(address, context)) {
    socket.close();
    socket.open(endpoint.protocol());
    ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
    socket.async_connect(endpoint, finish);
    error = wait(Clock::now() + std::chrono::seconds(1));
    if (!error) break;
  }
  if (error == asio::error::operation_aborted) throw Timeout("no connection in a second");
  if (error) throw std::runtime_error(error.message());
  // Even if writing fails, there may be an answer: a server refuses a request without reading all of it.
  http::async_write(socket, message, finish);
  std::ignore = wait(Clock::time_point::max());
  http::async_read(socket, buffer, parser, finish);
  if (const error_code failed = wait(Clock::time_point::max())) throw std::runtime_error(failed.message());

  HttpResponse response{.status = parser.get().result_int(), .body = std::move(parser.get().body())};
  for (const auto& field : parser.get())
    response.fields[to_lower(std::string(field.name_string()))] = std::string(field.value());
  return response;
}

}  // namespace whittle::remote
