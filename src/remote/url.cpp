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
  const std::string without_login = concat(before(text, "://"), "://", rest);
  const auto parsed = urls::parse_absolute_uri(without_login);
  if (!parsed || parsed->has_query() || parsed->encoded_host().empty()) return std::nullopt;
  url.scheme = parsed->scheme();
  url.host = parsed->host_address();
  url.path = after(parsed->path(), "/");
  if (!parsed->has_port()) return url;
  url.port = parse_number<uint16_t>(parsed->port());
  return url.port ? std::optional(url) : std::nullopt;
}

}  // namespace whittle::remote
