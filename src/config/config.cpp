#include <initializer_list>
#include <ostream>
#include <sstream>

#include <fmt/format.h>

#include <redgrid/config.hpp>

#include "core/text.hpp"

namespace redgrid {
namespace {

using detail::in_quotes;

template <class Enum>
const char* name_of(Enum value, std::initializer_list<const char*> names) {
  return names.begin()[static_cast<std::size_t>(value)];
}

std::string shown(Duration time) {
  return time == Duration::forever() ? "forever" : fmt::format("{}ms", time.milliseconds().count());
}

std::string shown(const Backoff& pause) { return shown(pause.first) + ".." + shown(pause.longest); }

// A URL given as a host, or a key given as a path, would show a secret.
std::string shown(const std::string& host_or_path) {
  const bool misplaced = host_or_path.find_first_of("@\n") != std::string::npos;
  return misplaced ? "***" : in_quotes(host_or_path);
}

std::string shown(const Address& address) { return shown(address.to_string()); }

template <class Range, class Show>
std::string listed(const Range& range, Show show) {
  std::string text;
  for (const auto& item : range) text.append(text.empty() ? "" : ",").append(show(item));
  return '[' + text + ']';
}

void print_login(std::ostream& out, std::string_view prefix, const auto& owner) {
  if (owner.credentials) {
    out << ' ' << prefix << "credentials=callback";
  } else {
    out << ' ' << prefix << "username=" << in_quotes(owner.username) << ' ' << prefix
        << "password=" << owner.password;
  }
}

void print_tls(std::ostream& out, const TlsConfig& tls) {
  const auto version = [](TlsConfig::Version which) { return name_of(which, {"1.2", "1.3"}); };
  out << " tls=" << version(tls.min_version) << ".." << version(tls.max_version)
      << " tls.verify=" << name_of(tls.verify, {"full", "authority", "none"});
  const auto store = [&](const char* name, const std::string& file, bool has_pem) {
    if (has_pem) out << " tls." << name << "_pem=set";
    if (!has_pem && !file.empty()) out << " tls." << name << "_file=" << shown(file);
  };
  store("ca", tls.ca_file, !tls.ca_pem.empty());
  store("certificate", tls.certificate_file, !tls.certificate_pem.empty());
  store("key", tls.key_file, !tls.key_pem.empty());
  if (!tls.ca_password.empty()) out << " tls.ca_password=" << tls.ca_password;
  if (!tls.key_password.empty()) out << " tls.key_password=" << tls.key_password;
  if (!tls.server_name.empty()) out << " tls.server_name=" << shown(tls.server_name);
  if (!tls.ciphers.empty()) out << " tls.ciphers=" << listed(tls.ciphers, in_quotes);
}

void print_servers(std::ostream& out, const Config& config) {
  out << "mode="
      << name_of(config.mode, {"single", "sentinel", "cluster", "master_replica", "replicated"})
      << " addresses=" << listed(config.addresses, [](const Address& one) { return shown(one); });
  if (config.mode == Mode::sentinel) {
    out << " sentinel.master_name=" << in_quotes(config.sentinel.master_name);
    print_login(out, "sentinel.", config.sentinel);
    out << " sentinel.discover=" << config.sentinel.discover;
  }
  if (config.mode == Mode::cluster) {
    out << " sharded_channels=" << name_of(config.sharded_channels, {"automatic", "on", "off"});
  }
  if (config.mode != Mode::single) {
    out << " read_from=" << name_of(config.read_from, {"master", "replica", "any"})
        << " scan_interval=" << shown(config.scan_interval);
  }
  const auto mapping = [](const auto& pair) {
    return shown(pair.first) + ">" + shown(pair.second);
  };
  if (!config.address_map.empty()) out << " address_map=" << listed(config.address_map, mapping);
  if (!config.host_map.empty()) out << " host_map=" << listed(config.host_map, mapping);
}

void print_limits(std::ostream& out, const Config& config) {
  out << " replica_acks=" << (config.replica_acks ? std::to_string(*config.replica_acks) : "auto")
      << " replica_ack_timeout=" << shown(config.replica_ack_timeout)
      << " connect_timeout=" << shown(config.connect_timeout)
      << " timeout=" << shown(config.timeout) << " retry_attempts=" << config.retry_attempts
      << " retry_delay=" << shown(config.retry_delay)
      << " reconnect_delay=" << shown(config.reconnect_delay)
      << " idle_timeout=" << shown(config.idle_timeout)
      << " heartbeat_interval=" << shown(config.heartbeat_interval)
      << " dns_interval=" << shown(config.dns_interval)
      << " recheck_interval=" << shown(config.recheck_interval)
      << " lock_watchdog_timeout=" << shown(config.lock_watchdog_timeout)
      << " shutdown_timeout=" << shown(config.shutdown_timeout)
      << " max_backlog=" << config.max_backlog << " max_backlog_bytes=" << config.max_backlog_bytes
      << " max_callback_threads=" << config.max_callback_threads;
}

}  // namespace

std::string Address::to_string() const {
  if (is_unix_socket()) return host;
  return !host.contains(':') ? fmt::format("{}:{}", host, port)
                             : fmt::format("[{}]:{}", host, port);
}

std::ostream& operator<<(std::ostream& out, const Secret& secret) {
  return out << (secret.empty() ? "none" : "***");
}

std::ostream& operator<<(std::ostream& out, const Config& config) {
  std::ostringstream line;  // whatever the flags and the locale of `out`
  line.imbue(std::locale::classic());
  line << std::boolalpha;
  print_servers(line, config);
  if (config.tls) {
    print_tls(line, *config.tls);
  } else {
    line << " tls=off";
  }
  print_login(line, "", config);
  line << " database=" << config.database << " client_name=" << in_quotes(config.client_name)
       << " lazy_connect=" << config.lazy_connect
       << " codec=" << name_of(config.codec, {"plain", "typed_json", "jackson", "kryo"})
       << " key_prefix=" << in_quotes(config.key_prefix)
       << " prefix_side_keys=" << config.prefix_side_keys;
  print_limits(line, config);
  return out << line.str()
             << " log_level=" << name_of(config.log_level, {"debug", "info", "warning", "error"});
}

}  // namespace redgrid
