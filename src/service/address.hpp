#pragma once

#include <string>
#include <string_view>

namespace whittle::service {

/// Where a server listens: a Unix socket, or else a host and a port.
struct Address {
  std::string socket{};
  std::string host{};
  uint16_t port = 0;

  /// `unix:PATH`, `unix:` for the default socket, or `[http://]HOST:PORT`. Throws a usage Error.
  static Address parse(std::string_view text);
  std::string name() const;
};

/// In XDG_RUNTIME_DIR, or else in the cache's folder.
std::string default_socket();

}  // namespace whittle::service
