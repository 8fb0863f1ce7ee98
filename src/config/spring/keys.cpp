#include "config/spring/keys.hpp"

#include "config/syntax/words.hpp"

namespace redgrid::detail {
namespace {

void set_host(const Setting& setting, Config& config) {
  std::string_view host = trimmed(setting.text());
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (split(host, ':').size() == 2) setting.fail("must be a host alone; use the keys port or url");
  config.addresses.front().host = host;
}

void set_port(const Setting& setting, Config& config) {
  config.addresses.front().port = static_cast<std::uint16_t>(setting.integer(1, UINT16_MAX));
}

void use_tls(const Setting& /*setting*/, Config& config) { config.tls.emplace(); }

void switch_tls(const Setting& setting, Config& config) {
  config.tls = setting.flag() ? std::optional(TlsConfig{}) : std::nullopt;
}

void set_url(const Setting& setting, Config& config) {
  const Url url = server_url(setting);
  if (!url.database && config.database != 0) {
    setting.fail(
        "versions of Spring Boot differ on whether the key database applies beside a URL; end the "
        "URL with /number");
  }
  config.addresses = url.addresses;
  config.username = url.username.value_or("");
  config.password = url.password.value_or("");
  config.database = url.database.value_or(0);
  if (url.tls == true) config.tls.emplace();
}

template <Mode Arrangement>
void set_nodes(const Setting& setting, Config& config) {
  config.mode = Arrangement;
  config.addresses.clear();
  add_servers(setting, config);
}

void set_master_name(const Setting& setting, Config& config) {
  if (config.mode != Mode::sentinel) setting.fail("needs sentinel.nodes");
  config.sentinel.master_name = setting.text();
}

void set_read_from(const Setting& setting, Config& config) {
  using enum ReadFrom;
  config.read_from = setting.choice<ReadFrom>({{"upstream", master},
                                               {"upstream-preferred", master},
                                               {"master", master},
                                               {"master-preferred", master},
                                               {"replica", replica},
                                               {"replica-preferred", replica},
                                               {"slave", replica},
                                               {"slave-preferred", replica},
                                               {"any-replica", replica},
                                               {"any", any}});
}

constexpr Key redis[] = {
    {"host", set_host},
    {"port", set_port},
    {"database", into<&Config::database>},
    {"username", into<&Config::username>},
    {"password", into<&Config::password>},
    {"client-name", into<&Config::client_name>},
    {"timeout", into<&Config::timeout>},
    {"connect-timeout", into<&Config::connect_timeout>},
    {"ssl.bundle", use_tls},
    {"ssl", switch_tls},
    {"ssl.enabled", switch_tls},
    {"url", set_url},
    {"sentinel.username", into<&SentinelConfig::username>},
    {"sentinel.password", into<&SentinelConfig::password>},
    {"masterreplica.nodes", set_nodes<Mode::replicated>},
    {"cluster.nodes", set_nodes<Mode::cluster>},
    {"sentinel.nodes", set_nodes<Mode::sentinel>},
    {"sentinel.master", set_master_name},
    {"lettuce.read-from", set_read_from},
    {"lettuce.cluster.refresh.period", into<&Config::scan_interval>},
};

constexpr std::string_view ignored_for_redis[] = {
    "client-type", "cluster.max-redirects", "repositories.*", "listener.*", "jedis.*", "lettuce.*",
    "pool.*"};

// Spring takes either the text or its location.
template <auto File, auto Pem>
void set_pem(const Setting& setting, Config& config) {
  if (setting.text().contains("-----BEGIN ")) {
    into<Pem>(setting, config);
  } else {
    field_of(config, File) = setting.path();
  }
}

constexpr Key pem_bundle[] = {
    {"truststore.certificate", set_pem<&TlsConfig::ca_file, &TlsConfig::ca_pem>},
    {"keystore.certificate", set_pem<&TlsConfig::certificate_file, &TlsConfig::certificate_pem>},
    {"keystore.private-key", set_pem<&TlsConfig::key_file, &TlsConfig::key_pem>},
    {"keystore.private-key-password", into<&TlsConfig::key_password>},
    {"options.enabled-protocols", set_tls_versions},
    {"options.ciphers", set_ciphers},
};

constexpr std::string_view ignored_for_pem[] = {"key.*",
                                                "protocol",
                                                "reload-on-update",
                                                "keystore.type",
                                                "keystore.verify-keys",
                                                "truststore.type",
                                                "truststore.verify-keys",
                                                "truststore.private-key*"};

constexpr Key jks_bundle[] = {
    {"truststore.type", check_store_type},
    {"truststore.location", set_trust_store},
    {"truststore.password", into<&TlsConfig::ca_password>},
    {"keystore.type", check_store_type},
    {"keystore.location", set_key_store},
    {"keystore.password", into<&TlsConfig::key_password>},
    {"options.enabled-protocols", set_tls_versions},
    {"options.ciphers", set_ciphers},
};

constexpr std::string_view ignored_for_jks[] = {"key.*", "protocol", "reload-on-update",
                                                "keystore.provider", "truststore.provider"};

}  // namespace

constexpr SpringKeys redis_keys{redis, ignored_for_redis};
constexpr SpringKeys pem_bundle_keys{pem_bundle, ignored_for_pem};
constexpr SpringKeys jks_bundle_keys{jks_bundle, ignored_for_jks};

}  // namespace redgrid::detail
