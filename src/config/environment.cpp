#include <algorithm>
#include <vector>

#include <redgrid/config.hpp>
#include <redgrid/error.hpp>

#include "config/keys.hpp"
#include "config/syntax/words.hpp"

namespace redgrid {
namespace detail {
namespace {

constexpr std::string_view prefix = "REDGRID_";

void set_url(const Setting& setting, Config& config) {
  try {
    config = Config::from_url(setting.value);
  } catch (const Error& error) {
    setting.fail(error.what());
  }
}

void set_file(const Setting& setting, Config& config) { config = Config::from_file(setting.value); }

void set_codec(const Setting& setting, Config& config) {
  config.codec = setting.choice<Codec>({{"plain", Codec::plain},
                                        {"typed_json", Codec::typed_json},
                                        {"jackson", Codec::jackson},
                                        {"kryo", Codec::kryo}});
}

void set_read_from(const Setting& setting, Config& config) {
  config.read_from = setting.choice<ReadFrom>(
      {{"master", ReadFrom::master}, {"replica", ReadFrom::replica}, {"any", ReadFrom::any}});
}

void set_replica_acks(const Setting& setting, Config& config) {
  assign(setting, config.replica_acks.emplace());
}

void set_log_level(const Setting& setting, Config& config) {
  config.log_level = setting.choice<LogLevel>({{"debug", LogLevel::debug},
                                               {"info", LogLevel::info},
                                               {"warning", LogLevel::warning},
                                               {"error", LogLevel::error}});
}

void set_verify(const Setting& setting, Config& config) {
  using Verify = TlsConfig::Verify;
  config.tls->verify = setting.choice<Verify>(
      {{"full", Verify::full}, {"authority", Verify::authority}, {"none", Verify::none}});
}

// Text that a file of settings gave would otherwise take the place of this file.
template <auto File, auto Pem>
void set_store(const Setting& setting, Config& config) {
  into<File>(setting, config);
  field_of(config, Pem) = "";
}

constexpr Key variables[] = {
    {"URL", set_url},
    {"CONFIG", set_file},
    {"USERNAME", into<&Config::username>},
    {"PASSWORD", into<&Config::password>},
    {"DATABASE", into<&Config::database>},
    {"CLIENT_NAME", into<&Config::client_name>},
    {"LAZY_CONNECT", into<&Config::lazy_connect>},
    {"CODEC", set_codec},
    {"KEY_PREFIX", into<&Config::key_prefix>},
    {"READ_FROM", set_read_from},
    {"REPLICA_ACKS", set_replica_acks},
    {"TIMEOUT", into<&Config::timeout>},
    {"CONNECT_TIMEOUT", into<&Config::connect_timeout>},
    {"LOCK_WATCHDOG_TIMEOUT", into<&Config::lock_watchdog_timeout>},
    {"LOG_LEVEL", set_log_level},
    {"SENTINEL_USERNAME", into<&SentinelConfig::username>},
    {"SENTINEL_PASSWORD", into<&SentinelConfig::password>},
    {"TLS_VERIFY", set_verify},
    {"TLS_CA_FILE", set_store<&TlsConfig::ca_file, &TlsConfig::ca_pem>},
    {"TLS_CA_PASSWORD", into<&TlsConfig::ca_password>},
    {"TLS_CERTIFICATE_FILE", set_store<&TlsConfig::certificate_file, &TlsConfig::certificate_pem>},
    {"TLS_KEY_FILE", set_store<&TlsConfig::key_file, &TlsConfig::key_pem>},
    {"TLS_KEY_PASSWORD", into<&TlsConfig::key_password>},
    {"TLS_SERVER_NAME", into<&TlsConfig::server_name>},
};

// Others may share the prefix, so only a near miss is taken for a mistake.
void refuse_misspelt(const std::vector<Setting>& environment) {
  std::vector<std::string> known;
  for (const Key& key : variables) known.emplace_back(key.name);
  for (const Setting& variable : environment) {
    if (!variable.name.starts_with(prefix)) continue;
    const std::string name = variable.name.substr(prefix.size());
    if (const auto meant = likely_meant(name, known); meant && *meant != name) {
      variable.fail("unknown variable; did you mean " + std::string(prefix) + *meant + '?');
    }
  }
}

Config read_environment() {
  Setting environment;
  environment.children = Setting::of_environment();
  std::erase_if(environment.children, [](const Setting& variable) { return variable.empty(); });
  refuse_misspelt(environment.children);

  Config config;
  const Setting* url = environment.find("REDGRID_URL");
  const Setting* file = environment.find("REDGRID_CONFIG");
  const Setting* common_url = environment.find("REDIS_URL");
  if (url != nullptr && file != nullptr) url->fail("REDGRID_CONFIG is set too; unset one");
  if (url == nullptr && file == nullptr && common_url != nullptr) {
    apply(set_url, *common_url, config);
  }
  for (const Key& key : variables) {
    const Setting* variable = environment.find(std::string(prefix).append(key.name));
    if (variable == nullptr) continue;
    if (key.name.starts_with("TLS_") && !config.tls) {
      variable->fail("TLS is off; use a rediss:// URL, or unset this");
    }
    apply(key.effect, *variable, config);
  }
  return config;
}

}  // namespace
}  // namespace detail

Config Config::from_env() { return detail::read_environment(); }

}  // namespace redgrid
