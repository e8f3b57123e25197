#pragma once

#include <string>
#include <string_view>

namespace whittle::remote {

/// A server listens on a Unix socket, or else on a host and a port.
struct Address {
  std::string socket{};
  std::string host{};
  uint16_t port = 0;

  /// Reads `unix:PATH`, `unix:` for the default socket, or `[http://]HOST:PORT`. Throws a usage Error.
  static Address parse(std::string_view text);
  std::string name() const;
};

/// The default socket is in XDG_RUNTIME_DIR, or else in the cache's folder.
std::string default_socket();

}  // namespace whittle::remote
