#include "remote/url.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/version.hpp>
#if BOOST_VERSION < 108200
#include <boost/url/src.hpp>  // Later releases have only the compiled library, which the build then links.
#endif

#include "support/text.hpp"

namespace whittle::remote {
namespace {

namespace urls = boost::urls;

/// Returns false if the login has a % that is not an escape.
bool read_login(std::string_view login, Url& url) {
  const auto user = urls::make_pct_string_view(before(login, ":"));
  const auto password = urls::make_pct_string_view(after(login, ":"));
  if (!user || !password) return false;
  url.has_login = true;
  url.user = user->decode();
  if (contains(login, ":")) url.password = password->decode();
  return true;
}

/// Removes an IPv6 address from the start of `rest`, and returns it. Without brackets, it must be followed by a port.
std::string_view take_ipv6_address(std::string_view& rest) {
  const std::string_view authority = before(rest, "/");
  if (authority.starts_with('[') && contains(authority, "]")) {
    rest = after(rest, "]");
    return before(authority.substr(1), "]");
  }
  if (authority.find(':') == authority.rfind(':')) return {};
  rest.remove_prefix(authority.rfind(':'));
  return authority.substr(0, authority.rfind(':'));
}

}  // namespace

std::optional<Url> parse_url(std::string_view text) {
  Url url;
  // People paste passwords as they are, with slashes and at signs in them, which a URL's grammar does not allow.
  // So everything up to the last @ is taken as the login before the rest is parsed.
  std::string_view rest = after(text, "://");
  if (const size_t at_sign = rest.rfind('@'); at_sign != std::string_view::npos) {
    if (!read_login(rest.substr(0, at_sign), url)) return std::nullopt;
    rest.remove_prefix(at_sign + 1);
  }
  // Boost.URL takes no IPv6 address with a zone, such as fe80::1%eth0. So the resolver is left to check those.
  const std::string_view ipv6_address = take_ipv6_address(rest);
  const std::string plain = concat(before(text, "://"), "://", ipv6_address.empty() ? "" : "[::]", rest);
  const auto parsed = urls::parse_absolute_uri(plain);
  if (!parsed || parsed->has_query() || parsed->encoded_host().empty()) return std::nullopt;
  url.scheme = parsed->scheme();
  url.host = ipv6_address.empty() ? parsed->host_address() : std::string(ipv6_address);
  const std::string path = parsed->path();
  if (!path.empty() && !path.starts_with('/')) return std::nullopt;
  url.path = after(path, "/");
  if (!parsed->has_port()) return url;
  url.port = parse_number<uint16_t>(parsed->port());
  return url.port ? std::optional(url) : std::nullopt;
}

}  // namespace whittle::remote
