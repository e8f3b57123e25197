#include "remote/server_address.hpp"

#include <sys/un.h>

#include "cache/settings.hpp"
#include "remote/url.hpp"
#include "support/file.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::remote {
namespace {

constexpr uint16_t kHttpPort = 80;

/// An escape could put a line break into the host, and so into the request's head.
bool names_only_an_http_host(const Url& url) {
  const bool is_plain_host = url.host.find_first_of(std::string_view("/@ \r\n\0", 6)) == std::string::npos;
  return url.scheme == "http" && !url.has_login && url.path.empty() && is_plain_host;
}

}  // namespace

std::string default_socket() {
  const std::string_view runtime = environment("XDG_RUNTIME_DIR");
  return path_in(runtime.starts_with('/') ? std::string(runtime) : cache::folder_for({}), "whittle.sock");
}

Address Address::parse(std::string_view text) {
  if (text.starts_with("unix:")) {
    Address address{.socket = text == "unix:" ? default_socket() : std::string(after(text, ":"))};
    if (address.socket.size() < sizeof(sockaddr_un::sun_path)) return address;
    throw Error(ErrorKind::usage, concat("the socket's path '", address.socket, "' is over ",
                                         sizeof(sockaddr_un::sun_path) - 1, " bytes"));
  }
  const bool has_scheme = contains(text, "://");
  std::optional<Url> url = parse_url(has_scheme ? std::string(text) : concat("http://", text));
  if (url && has_scheme && !url->port) url->port = kHttpPort;
  if (!url || !url->port || !names_only_an_http_host(*url)) {
    throw Error(ErrorKind::usage,
                concat("'", text, "' is no address of a server; write unix:PATH or http://HOST:PORT"));
  }
  return {.host = url->host, .port = *url->port};
}

std::string Address::name() const {
  if (!socket.empty()) return "unix:" + socket;
  return concat("http://", contains(host, ":") ? "[" + host + "]" : host, ":", port);
}

}  // namespace whittle::remote
