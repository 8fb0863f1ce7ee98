#include "config/url.hpp"

#include <algorithm>
#include <utility>

#include <redgrid/error.hpp>

#include "config/syntax/words.hpp"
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

std::string decoded(std::string_view text) {
  auto result = percent_decoded(text);
  if (!result) reject("a % is not followed by two hex digits");
  return std::move(*result);
}

// Takes what stands before `separator`, and the separator too.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// Returns whether the scheme is that of a Unix socket.
bool read_scheme(std::string_view scheme, Url& url) {
  url.tls = false;
  if (scheme == "UNIX") return true;
  const std::string_view protocol = take_until(scheme, '+');
  if (protocol == "REDISS" || protocol == "VALKEYS") url.tls = true;
  if (scheme == "CLUSTER") url.mode = Mode::cluster;
  if (scheme == "SENTINEL") url.mode = Mode::sentinel;
  const bool unix_socket = scheme == "UDS" && !*url.tls;
  if ((!*url.tls && protocol != "REDIS" && protocol != "VALKEY") ||
      (!scheme.empty() && url.mode == Mode::single && !unix_socket)) {
    reject(
        "the scheme is none of redis[s], redis[s]+cluster, redis[s]+sentinel, redis+uds and their "
        "valkey forms");
  }
  return unix_socket;
}

void read_credentials(std::string_view text, Url& url) {
  const auto colon = text.find(':');
  if (colon != none && colon > 0) url.username = decoded(text.substr(0, colon));
  url.password = decoded(colon == none ? text : text.substr(colon + 1));
}

Address read_host_and_port(std::string_view text, std::uint16_t default_port) {
  std::string_view host = text.substr(0, text.find(':'));
  std::string_view rest = text.substr(host.size());
  if (text.starts_with('[')) {
    const auto close = text.find(']');
    if (close == none) reject("the [ of an IPv6 address is not closed");
    host = text.substr(1, close - 1);
    rest = text.substr(close + 1);
  }
  if (host.empty()) reject("the host is missing");
  if (rest.empty()) return {std::string(host), default_port};
  const auto port = parse_number<std::uint16_t>(rest.substr(1));
  if (rest[0] != ':' || !port || *port == 0) reject("the port is not a number from 1 to 65535");
  return {std::string(host), *port};
}

void read_hosts_and_path(std::string_view text, std::uint16_t default_port, Url& url) {
  const auto hosts = split(take_until(text, '/'), ',');
  if (hosts.size() > 1 && url.mode == Mode::single) {
    reject("only redis+cluster:// and redis+sentinel:// take several hosts");
  }
  if (url.mode == Mode::sentinel) {
    default_port = sentinel_port;
    url.master_name = decoded(take_until(text, '/'));
    if (url.master_name.empty()) reject("the Sentinels are not followed by /master-name");
  }
  for (const std::string_view host : hosts) {
    url.addresses.push_back(read_host_and_port(trimmed(host), default_port));
  }
  if (text.empty()) return;
  url.database = parse_number<int>(text);
  if (!url.database || *url.database < 0) reject("the path is not a database number");
}

}  // namespace

std::optional<std::string> percent_decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      bytes += text[i];
      continue;
    }
    const auto byte = parse_number<unsigned char>(text.substr(i + 1, 2), 16);
    if (!byte || i + 2 >= text.size()) return std::nullopt;
    bytes += static_cast<char>(*byte);
    i += 2;
  }
  return bytes;
}

Url parse_url(std::string_view text, std::uint16_t default_port) {
  text = trimmed(text);
  Url url;
  bool unix_socket = false;
  if (const auto end = text.find("://"); end != none) {
    unix_socket = read_scheme(upper_case(text.substr(0, end)), url);
    text.remove_prefix(end + 3);
  }
  if (text.find("://") != none) reject("it has a second scheme");
  // The last @, so that a password need not be encoded unless it holds a %.
  if (const auto at = text.rfind('@'); at != none && !(unix_socket && text.starts_with('/'))) {
    read_credentials(text.substr(0, at), url);
    text.remove_prefix(at + 1);
  }
  if (text.find_first_of("?#") != none) reject("options are not read from it; set them in Config");

  if (unix_socket) {
    if (!text.starts_with('/')) reject("the socket's path is not absolute");
    url.addresses = {Address::unix_socket(decoded(text))};
  } else {
    read_hosts_and_path(text, default_port, url);
  }
  return url;
}

}  // namespace detail

Config Config::from_url(std::string_view url) {
  const detail::Url parts = detail::parse_url(url);
  Config config;
  if (parts.tls.value_or(false)) config.tls.emplace();
  config.mode = parts.mode;
  config.addresses = parts.addresses;
  config.sentinel.master_name = parts.master_name;
  config.username = parts.username.value_or("");
  config.password = parts.password.value_or("");
  config.database = parts.database.value_or(0);
  return config;
}

}  // namespace redgrid
