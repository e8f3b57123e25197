#include "service/address.hpp"

#include <sys/un.h>

#include "cache/settings.hpp"
#include "support/file.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::service {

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
  std::string_view rest = text.starts_with("http://") ? after(text, "://") : text;
  if (rest.ends_with('/')) rest.remove_suffix(1);
  const size_t colon = rest.ends_with(']') ? std::string_view::npos : rest.rfind(':');
  std::string_view host = rest.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::optional<uint16_t> port = colon != std::string_view::npos ? parse_number<uint16_t>(rest.substr(colon + 1))
                                       : text.starts_with("http://")   ? std::optional<uint16_t>(80)
                                                                       : std::nullopt;
  if (!port || host.empty() || host.find_first_of("/@ \r\n") != std::string_view::npos) {
    throw Error(ErrorKind::usage,
                concat("'", text, "' is no address of a server; write unix:PATH or http://HOST:PORT"));
  }
  return {.host = std::string(host), .port = *port};
}

std::string Address::name() const {
  if (!socket.empty()) return "unix:" + socket;
  return concat("http://", contains(host, ":") ? "[" + host + "]" : host, ":", port);
}

}  // namespace whittle::service
