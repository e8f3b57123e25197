#include <sys/resource.h>

#include <csignal>

#include "commands.hpp"
#include "remote/compile_service.hpp"
#include "remote/request_json.hpp"
#include "support/text.hpp"
#include "terminal.hpp"

namespace whittle::cli {
namespace {

std::string token_for(const ServeCommand& command) {
  if (command.token_file.empty()) return setting({}, "WHITTLE_TOKEN");
  std::string token(trim(without_byte_order_mark(read_file(command.token_file))));
  if (token.empty() || token.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
    throw Error(ErrorKind::usage, concat("'", command.token_file, "' must hold the token as one line of UTF-8"));
  }
  return token;
}

remote::Address address_for(const ServeCommand& command) {
  if (command.port >= 0) return {.host = command.host, .port = static_cast<uint16_t>(command.port)};
  if (command.socket.empty()) make_private_folders(folder_of(remote::default_socket()));
  return remote::Address::parse("unix:" + command.socket);
}

void allow_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

int run(const ServeCommand& command) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // Whoever reads the log may exit first.
  allow_descriptors();
  const std::string token = token_for(command);
  const remote::Address address = address_for(command);
  const remote::HttpLimits limits{.body_bytes = remote::kMostBodyBytes, .connections = command.connections};
  // The server is destroyed last, since the service's threads hand their answers to it.
  std::optional<remote::HttpServer> server;
  remote::CompileService routes({.workers = command.workers.options()}, command.queue, token);
  server.emplace(address, !token.empty(), limits, routes);
  print(concat("listening on ", server->address().name(), "\n"));
  server->run(std::clamp(workers::processor_count() / 2, 2U, 8U));
  return kDone;
}

}  // namespace whittle::cli
