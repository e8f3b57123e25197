#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace whittle::remote {

/// The parts of `scheme://[LOGIN@]HOST[:PORT][/PATH]`, with their %XX escapes decoded.
struct Url {
  std::string scheme{};
  std::string user{};
  std::optional<std::string> password{};  ///< This is empty if the login has no colon.
  bool has_login = false;
  std::string host{};  ///< An IPv6 address has no brackets here.
  std::optional<uint16_t> port{};
  std::string path{};  ///< The path has no leading slash.
};

/// Returns nothing unless the text is such a URL, with a host and with neither a query nor a fragment.
std::optional<Url> parse_url(std::string_view text);

}  // namespace whittle::remote
