#include <ostream>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <redgrid/config.hpp>

#include "core/text.hpp"

namespace redgrid {

std::string Address::to_string() const {
  if (is_unix_socket()) return host;
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::ostream& operator<<(std::ostream& out, const Secret& secret) {
  return out << (secret.empty() ? "none" : "***");
}

std::ostream& operator<<(std::ostream& out, const Config& config) {
  out << "addresses=";
  for (const Address& address : config.addresses) out << address.to_string() << ' ';
  return out << "username=" << detail::in_quotes(config.username) << " password=" << config.password
             << fmt::format(" database={} key_prefix={} timeout={} lock_watchdog_timeout={}",
                            config.database, detail::in_quotes(config.key_prefix),
                            config.timeout.milliseconds(),
                            config.lock_watchdog_timeout.milliseconds());
}

}  // namespace redgrid
