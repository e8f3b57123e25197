#include <sys/stat.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <deque>
#include <set>
#include <thread>

#include "remote/http.hpp"
#include "support/file.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::remote {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Protocol = asio::generic::stream_protocol;
using boost::system::error_code;

/// All of a server's connections share this.
struct ServerState {
  HttpLimits limits;
  HttpHandler& handler;
  std::atomic<size_t> connections = 0;
  std::atomic<size_t> body_bytes = 0;
};

/// A client that takes the server for a proxy sends "http://host/path".
std::string without_host(std::string_view target) {
  if (target.starts_with('/') || !contains(target, "://")) return std::string(target);
  return concat("/", after(after(target, "://"), "/"));
}

class Connection;

/// One thread and its connections, which no other thread touches.
struct EventLoop {
  std::set<Connection*> connections;
  bool is_stopping = false;
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Protocol::socket socket, EventLoop& loop, ServerState& server)
      : socket_(std::move(socket)), loop_(loop), server_(server) {
    loop_.connections.insert(this);
    ++server_.connections;
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    reserve(0);
    --server_.connections;
    loop_.connections.erase(this);
  }

  void start() {
    if (server_.connections <= server_.limits.connections) return read_head();
    refuse(429, concat("the server has ", server_.limits.connections, " connections"));
  }

  void close_if_idle() {
    if (parser_ && !parser_->got_some()) close();
  }

 private:
  template <class Next>
  auto then(Next next) {
    return [self = shared_from_this(), next](const error_code& error, auto... /*bytes*/) { ((*self).*next)(error); };
  }

  /// Ends whatever is under way after this time.
  void set_deadline(std::chrono::milliseconds time) {
    timer_.expires_after(time);
    timer_.async_wait([weak = weak_from_this()](const error_code& cancelled) {
      const auto self = weak.lock();
      error_code ignored;
      if (self && !cancelled && self->timer_.expiry() <= std::chrono::steady_clock::now())
        std::ignore = self->socket_.cancel(ignored);
    });
  }

  bool reserve(size_t bytes) {
    server_.body_bytes -= std::exchange(reserved_, bytes);
    return (server_.body_bytes += bytes) <= server_.limits.all_body_bytes;
  }

  void read_head() {
    if (loop_.is_stopping) return;
    parser_ = std::make_unique<http::request_parser<http::string_body>>();
    parser_->header_limit(static_cast<uint32_t>(server_.limits.head_bytes));
    parser_->body_limit(server_.limits.body_bytes);
    buffer_.reserve(server_.limits.head_bytes);
    set_deadline(server_.limits.transfer);
    http::async_read_header(socket_, buffer_, *parser_, then(&Connection::on_head));
  }

  void on_head(const error_code& error) {
    if (error) return on_read_error(error);
    const auto& head = parser_->get();
    if (static_cast<size_t>(std::distance(head.begin(), head.end())) > server_.limits.head_fields)
      return on_read_error(http::error::header_limit);
    const bool is_old = head.version() < 11;
    if (const size_t hosts = head.count(http::field::host); hosts > 1 || (hosts == 0 && !is_old))
      return refuse(400, "the request must have one Host field");
    request_ = {.method = std::string(head.method_string()), .target = without_host(head.target())};
    for (const auto& field : head) {
      std::string& value = request_.fields[to_lower(std::string(field.name_string()))];
      value += concat(value.empty() ? "" : ", ", std::string_view(field.value()));
    }
    if (std::optional<HttpResponse> response = server_.handler.screen(request_)) return respond(std::move(*response));
    const uint64_t size = parser_->content_length().value_or(parser_->chunked() ? server_.limits.body_bytes : 0);
    if (size > server_.limits.body_bytes) return on_read_error(http::error::body_limit);
    if (!reserve(size)) return refuse(429, "the server holds too many bodies");
    set_deadline(server_.limits.transfer);
    if (is_old || to_lower(request_.field("expect")) != "100-continue") return read_body({});
    response_ = {http::status::continue_, 11};
    http::async_write(socket_, response_, then(&Connection::read_body));
  }

  void read_body(const error_code& error) {
    if (!error) http::async_read(socket_, buffer_, *parser_, then(&Connection::on_body));
  }

  void on_body(const error_code& error) {
    if (error) return on_read_error(error);
    timer_.expires_at(std::chrono::steady_clock::time_point::max());
    request_.body = std::move(parser_->get().body());
    // The pointer is moved from hand to hand, so that the connection is always destroyed on its own thread.
    auto self = std::make_shared<std::shared_ptr<Connection>>(shared_from_this());
    on_leaving_ = server_.handler.handle(
        std::move(request_), [self, work = asio::make_work_guard(loop_.context)](HttpResponse response) {
          asio::post(work.get_executor(), [connection = std::move(*self), response = std::move(response)]() mutable {
            connection->respond(std::move(response));
          });
        });
    if (on_leaving_) socket_.async_wait(Protocol::socket::wait_read, then(&Connection::on_input_while_waiting));
  }

  /// The end of the input may mean that the client has left, or only that it has no more to send. Only a write tells
  /// which, so this sends the first byte of the response, which is always the same.
  void on_input_while_waiting(const error_code& error) {
    if (error || !on_leaving_) return;
    char next = 0;
    const ssize_t count = ::recv(socket_.native_handle(), &next, 1, MSG_PEEK | MSG_DONTWAIT);
    if (count > 0) return;  // The client has sent its next request already.
    if (count < 0 && errno == EAGAIN)
      return socket_.async_wait(Protocol::socket::wait_read, then(&Connection::on_input_while_waiting));
    has_sent_first_byte_ = ::send(socket_.native_handle(), "H", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
    if (!has_sent_first_byte_) return on_hang_up({});
    socket_.async_wait(Protocol::socket::wait_error, then(&Connection::on_hang_up));
  }

  void on_hang_up(const error_code& error) {
    if (!error && on_leaving_) std::exchange(on_leaving_, {})();
  }

  void on_read_error(const error_code& error) {
    const HttpLimits& limits = server_.limits;
    if (!parser_->got_some()) return;
    if (error == http::error::body_limit)
      return refuse(413, concat("the body is over ", limits.body_bytes >> 20U, " MiB"));
    if (error == http::error::header_limit || error == http::error::buffer_overflow)
      return refuse(431,
                    concat("the head is over ", limits.head_bytes >> 10U, " KiB or ", limits.head_fields, " fields"));
    if (error == asio::error::operation_aborted)
      return refuse(408, concat("the request did not arrive in ", limits.transfer.count(), " ms"));
    refuse(400, "the request is not HTTP: " + error.message());
  }

  void refuse(unsigned status, const std::string& why) { respond(server_.handler.refuse(status, why)); }

  void respond(HttpResponse response) {
    reserve(0);
    error_code ignored;
    if (std::exchange(on_leaving_, {})) std::ignore = socket_.cancel(ignored);
    const bool is_whole = parser_ && parser_->is_done();
    response_ = {http::int_to_status(response.status), is_whole ? parser_->get().version() : 11,
                 std::move(response.body)};
    for (const auto& [name, value] : response.fields) response_.set(name, value);
    response_.keep_alive(is_whole && parser_->keep_alive() && !loop_.is_stopping);
    response_.prepare_payload();
    if (is_whole && parser_->get().method() == http::verb::head) response_.body().clear();
    parser_.reset();
    set_deadline(server_.limits.transfer);
    serializer_.emplace(response_);
    if (std::exchange(has_sent_first_byte_, false)) {
      serializer_->next(ignored, [](const error_code& /*error*/, const auto& /*buffers*/) {});
      serializer_->consume(1);
    }
    http::async_write(socket_, *serializer_, then(is_whole ? &Connection::on_written : &Connection::linger));
  }

  void on_written(const error_code& error) {
    if (!error && std::exchange(response_, {}).keep_alive()) read_head();
  }

  /// Closing with unread input would reset the connection, and could take the response with it.
  void linger(const error_code& error) {
    error_code ignored;
    std::ignore = socket_.shutdown(Protocol::socket::shutdown_send, ignored);
    set_deadline(std::chrono::milliseconds(500));
    discard(error);
  }

  void discard(const error_code& error) {
    if (error || timer_.expiry() <= std::chrono::steady_clock::now()) return;
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(server_.limits.head_bytes), then(&Connection::discard));
  }

  void close() {
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

  Protocol::socket socket_;
  EventLoop& loop_;
  ServerState& server_;
  asio::steady_timer timer_{loop_.context};
  boost::beast::flat_buffer buffer_{4 * server_.limits.head_bytes};
  std::unique_ptr<http::request_parser<http::string_body>> parser_;
  HttpRequest request_;
  http::response<http::string_body> response_;
  std::optional<http::response_serializer<http::string_body>> serializer_;
  HttpHandler::OnLeaving on_leaving_;  ///< This is set while the handler works.
  bool has_sent_first_byte_ = false;
  size_t reserved_ = 0;
};

}  // namespace

class HttpServer::State {
 public:
  State(Address address, bool may_leave_loopback, const HttpLimits& limits, HttpHandler& handler)
      : address_(std::move(address)), server_{limits, handler} {
    try {
      address_.socket.empty() ? bind_port(may_leave_loopback) : bind_socket();
      acceptor_.listen();
    } catch (const boost::system::system_error& error) {
      throw Error(ErrorKind::usage, concat("cannot listen on ", address_.name(), ": ", error.code().message()));
    }
  }

  const Address& address() const { return address_; }

  void run(unsigned threads) {
    loops_.resize(threads);
    std::atomic<unsigned> running = threads;
    std::vector<std::jthread> runners;
    runners.reserve(threads);
    for (EventLoop& loop : loops_) {
      runners.emplace_back([this, &loop, &running] {
        loop.context.run();
        if (--running == 0) context_.stop();
      });
    }
    signals_.async_wait([this](const error_code& /*error*/, int /*signal*/) { stop(); });
    accept();
    context_.run();
  }

 private:
  void bind_port(bool may_leave_loopback) {
    asio::ip::tcp::endpoint endpoint =
        asio::ip::tcp::resolver(context_).resolve(address_.host, concat(address_.port)).begin()->endpoint();
    if (!endpoint.address().is_loopback() && !may_leave_loopback) {
      throw Error(
          ErrorKind::usage,
          concat("'", address_.host, "' is beyond loopback, so it needs a token; set WHITTLE_TOKEN or --token-file"));
    }
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(asio::socket_base::reuse_address(true));
    acceptor_.set_option(asio::ip::tcp::no_delay(true));  // Accepted sockets inherit it.
    acceptor_.bind(endpoint);
    std::memcpy(endpoint.data(), acceptor_.local_endpoint().data(), endpoint.size());
    address_.port = endpoint.port();
  }

  void bind_socket() {
    const asio::local::stream_protocol::endpoint endpoint(address_.socket);
    // A socket that refuses is left over from a server that was killed.
    if (const auto stamp = stamp_of(address_.socket); stamp && S_ISSOCK(stamp->mode)) {
      error_code error;
      std::ignore = asio::local::stream_protocol::socket(context_).connect(endpoint, error);
      if (error == asio::error::connection_refused) ::unlink(address_.socket.c_str());
    }
    acceptor_.open(endpoint.protocol());
    // The mode is set before the socket has a name, so that it is never open to others.
    ::fchmod(acceptor_.native_handle(), 0600);
    acceptor_.bind(endpoint);
  }

  void accept() {
    EventLoop& loop = loops_[next_loop_++ % loops_.size()];
    acceptor_.async_accept(loop.context, [this, &loop](const error_code& error, Protocol::socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {  // Most likely the process has run out of descriptors.
        timer_.expires_after(std::chrono::milliseconds(50));
        timer_.async_wait([this](const error_code& /*error*/) { acceptor_.is_open() ? accept() : void(); });
        return;
      }
      asio::post(loop.context, [this, &loop, socket = std::move(socket)]() mutable {
        std::make_shared<Connection>(std::move(socket), loop, server_)->start();
      });
      accept();
    });
  }

  void stop() {
    if (!address_.socket.empty()) ::unlink(address_.socket.c_str());
    acceptor_.close();
    for (EventLoop& loop : loops_) {
      asio::post(loop.context, [&loop] {
        loop.is_stopping = true;
        for (Connection* connection : loop.connections) connection->close_if_idle();
        loop.keep_running.reset();
      });
    }
    const auto cancel_work = [this](const error_code& /*error*/, auto... /*signal*/) { server_.handler.cancel_work(); };
    timer_.expires_after(server_.limits.grace);
    timer_.async_wait(cancel_work);
    signals_.async_wait(cancel_work);
  }

  Address address_;
  ServerState server_;
  std::deque<EventLoop> loops_;
  size_t next_loop_ = 0;
  asio::io_context context_{1};
  asio::basic_socket_acceptor<Protocol> acceptor_{context_};
  asio::signal_set signals_{context_, SIGTERM, SIGINT};
  asio::steady_timer timer_{context_};
};

HttpServer::HttpServer(const Address& address, bool may_leave_loopback, const HttpLimits& limits, HttpHandler& handler)
    : state_(std::make_unique<State>(address, may_leave_loopback, limits, handler)) {}

HttpServer::~HttpServer() = default;

const Address& HttpServer::address() const { return state_->address(); }

void HttpServer::run(unsigned threads) { state_->run(threads); }

}  // namespace whittle::remote
