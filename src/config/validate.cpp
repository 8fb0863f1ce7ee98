#include "config/validate.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <sys/un.h>

#include <redgrid/error.hpp>

#include "core/time.hpp"

namespace redgrid::detail {
namespace {

void require(bool holds, std::string_view setting, std::string_view rule) {
  if (holds) return;
  throw Error(Errc::invalid_config, "Config::" + std::string(setting) + ' ' + std::string(rule));
}

bool is_visible_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '!' && c <= '~'; });
}

void validate(const Address& address) {
  if (address.is_unix_socket()) {
    require(!address.host.empty() && address.host.size() < sizeof(sockaddr_un::sun_path),
            "addresses", "needs a socket path of 1 to 107 bytes");
    return;
  }
  // The host is not shown: a URL, password and all, is the likeliest mistake.
  require(!address.host.empty() && is_visible_ascii(address.host) &&
              address.host.find_first_of("/@") == std::string::npos,
          "addresses", "needs a host name or an IP address; Config::from_url reads a URL");
}

}  // namespace

void validate(const Config& config) {
  require(!config.addresses.empty(), "addresses", "is empty");
  require(config.mode != Mode::single || config.addresses.size() == 1, "addresses",
          "lists several servers; set Config::mode to say how they are arranged");
  require((config.mode == Mode::sentinel) != config.sentinel.master_name.empty(),
          "sentinel.master_name", "must be set in Mode::sentinel, and only there");
  require(!config.prefix_side_keys || !config.key_prefix.empty(), "prefix_side_keys",
          "needs a key_prefix");
  validate_each_field(config);
}

void validate_each_field(const Config& config) {
  for (const auto& [announced, reachable] : config.address_map) validate(reachable);
  for (const Address& address : config.addresses) validate(address);
  require(config.database >= 0, "database", "cannot be negative");
  require(is_visible_ascii(config.client_name), "client_name",
          "may hold only printable ASCII, without spaces");

  const std::initializer_list<std::pair<const char*, Duration>> times{
      {"connect_timeout", config.connect_timeout},
      {"timeout", config.timeout},
      {"retry_delay", std::min(config.retry_delay.first, config.retry_delay.longest)},
      {"reconnect_delay", std::min(config.reconnect_delay.first, config.reconnect_delay.longest)},
      {"idle_timeout", config.idle_timeout},
      {"heartbeat_interval", config.heartbeat_interval},
      {"scan_interval", config.scan_interval},
      {"dns_interval", config.dns_interval},
      {"replica_ack_timeout", config.replica_ack_timeout},
      {"recheck_interval", config.recheck_interval}};
  for (const auto& [name, time] : times) require(time >= 1ms, name, "must be at least 1 ms");
  require(config.lock_watchdog_timeout >= 100ms, "lock_watchdog_timeout",
          "must be at least 100 ms");

  require(config.max_backlog > 0, "max_backlog", "must be positive");
  require(config.max_backlog_bytes > 0, "max_backlog_bytes", "must be positive");
  require(config.max_callback_threads > 1, "max_callback_threads", "must be at least 2");
}

}  // namespace redgrid::detail
