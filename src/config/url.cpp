#include "config/url.hpp"

#include <charconv>
#include <cstdint>

#include <boost/algorithm/string/trim.hpp>

#include <redgrid/error.hpp>

#include "core/text.hpp"

namespace redgrid {
namespace detail {
namespace {

constexpr auto none = std::string_view::npos;

[[noreturn]] void reject(std::string_view cause) {
  throw Error(Errc::invalid_config,
              "invalid Redis URL: " + std::string(cause) +
                  "; write redis://[user:password@]host[:port][/database], with special characters "
                  "of the password percent-encoded");
}

template <class Number>
std::optional<Number> number(std::string_view text, int base = 10) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i];
      continue;
    }
    const auto byte = number<unsigned char>(text.substr(i + 1, 2), 16);
    if (!byte || i + 2 >= text.size()) reject("a % is not followed by two hex digits");
    decoded += static_cast<char>(*byte);
    i += 2;
  }
  return decoded;
}

void read_credentials(std::string_view text, Url& url) {
  const auto colon = text.find(':');
  if (colon != none && colon > 0) url.username = percent_decoded(text.substr(0, colon));
  url.password = percent_decoded(colon == none ? text : text.substr(colon + 1));
}

Address read_host_and_port(std::string_view text) {
  std::string_view host = text.substr(0, text.find(':'));
  std::string_view rest = text.substr(host.size());
  if (text.starts_with('[')) {
    const auto close = text.find(']');
    if (close == none) reject("the [ of an IPv6 address is not closed");
    host = text.substr(1, close - 1);
    rest = text.substr(close + 1);
  }
  if (host.empty()) reject("the host is missing");
  if (rest.empty()) return {std::string(host)};
  const auto port = number<std::uint16_t>(rest.substr(1));
  if (rest[0] != ':' || !port || *port == 0) reject("the port is not a number from 1 to 65535");
  return {std::string(host), *port};
}

}  // namespace

Url parse_url(std::string_view text) {
  const std::string trimmed = boost::trim_copy(std::string(text), std::locale::classic());
  text = trimmed;
  Url url;
  bool unix_socket = false;
  if (const auto end = text.find("://"); end != none) {
    const std::string scheme = upper_case(text.substr(0, end));
    url.tls = scheme == "REDISS" || scheme == "VALKEYS";
    unix_socket = scheme == "REDIS+UDS" || scheme == "VALKEY+UDS" || scheme == "UNIX";
    if (!url.tls && !unix_socket && scheme != "REDIS" && scheme != "VALKEY") {
      reject("the scheme is none of redis, rediss, redis+uds and their valkey forms");
    }
    text.remove_prefix(end + 3);
  }
  // The last @, so that a password need not be encoded unless it holds a %.
  if (const auto at = text.rfind('@'); at != none && !(unix_socket && text.starts_with('/'))) {
    read_credentials(text.substr(0, at), url);
    text.remove_prefix(at + 1);
  }
  if (text.find_first_of("?#") != none) reject("options are not read from it; set them in Config");

  if (unix_socket) {
    if (!text.starts_with('/')) reject("the socket's path is not absolute");
    url.address = Address::unix_socket(percent_decoded(text));
    return url;
  }
  const auto slash = text.find('/');
  url.address = read_host_and_port(text.substr(0, slash));
  if (slash != none && slash + 1 < text.size()) {
    url.database = number<int>(text.substr(slash + 1));
    if (!url.database || *url.database < 0) reject("the path is not a database number");
  }
  return url;
}

}  // namespace detail

Config Config::from_url(std::string_view url) {
  const detail::Url parts = detail::parse_url(url);
  Config config;
  if (parts.tls) config.tls.emplace();
  config.addresses = {parts.address};
  config.username = parts.username.value_or("");
  config.password = parts.password.value_or("");
  config.database = parts.database.value_or(0);
  return config;
}

}  // namespace redgrid
