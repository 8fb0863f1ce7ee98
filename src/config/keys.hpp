#pragma once

#include <string>
#include <string_view>

#include <redgrid/config.hpp>

#include "config/setting.hpp"
#include "config/url.hpp"

// What the tables of keys are made of. Each table is applied from top to bottom, so a row may rely
// on those above it.
namespace redgrid::detail {

/// Puts a setting into a config.
using Effect = void (*)(const Setting&, Config&);

/// A row of a table.
struct Key {
  std::string_view name;
  Effect effect;
};

/// Runs `effect`, and blames the setting if that leaves a field invalid.
void apply(Effect effect, const Setting& setting, Config& config);

/// Whether `name` is `pattern`, in which a final `*` stands for anything.
bool matches(std::string_view name, std::string_view pattern);

inline void assign(const Setting& setting, std::string& field) { field = setting.text(); }
inline void assign(const Setting& setting, Secret& field) { field = setting.text(); }
inline void assign(const Setting& setting, bool& field) { field = setting.flag(); }
inline void assign(const Setting& setting, int& field) { field = setting.integer(0); }
inline void assign(const Setting& setting, Duration& field) { field = setting.duration(); }
inline void assign(const Setting& setting, unsigned& field) {
  field = static_cast<unsigned>(setting.integer(0));
}

template <class T>
T& field_of(Config& config, T Config::* member) {
  return config.*member;
}
template <class T>
T& field_of(Config& config, T SentinelConfig::* member) {
  return config.sentinel.*member;
}
template <class T>
T& field_of(Config& config, T TlsConfig::* member) {
  return config.tls.value().*member;
}

/// The effect that stores a setting in a member of `Config`, `SentinelConfig` or `TlsConfig`.
template <auto Member>
void into(const Setting& setting, Config& config) {
  assign(setting, field_of(config, Member));
}

/// Reads the URL or `host:port` of one server.
Url server_url(const Setting& setting, std::uint16_t default_port = redis_port);
/// Adds a server of `config.mode`, with the login and the use of TLS that its URL gives.
void add_server(const Setting& setting, Config& config);
/// The same for each in a list.
void add_servers(const Setting& setting, Config& config);

// Java's settings of TLS. These need `config.tls`.
void set_trust_store(const Setting& setting, Config& config);
void set_key_store(const Setting& setting, Config& config);
/// Refuses a store that is not a file. The content of one that is shows its type.
void check_store_type(const Setting& setting, Config& config);
void set_tls_versions(const Setting& setting, Config& config);
void set_ciphers(const Setting& setting, Config& config);

}  // namespace redgrid::detail
