#include "config/keys.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <redgrid/error.hpp>

#include "config/validate.hpp"
#include "core/file.hpp"

namespace redgrid::detail {
namespace {

// A missing store is left for the client to report: the program may yet set another path.
std::string store_path(const Setting& setting) {
  std::string path = setting.path();
  if (type_of_file(path) == std::filesystem::file_type::regular) {
    const std::string context = setting.place() + ": ";
    refuse_java_key_store(read_file(path, context), path, context);
  }
  return path;
}

}  // namespace

void apply(Effect effect, const Setting& setting, Config& config) {
  effect(setting, config);
  try {
    validate_each_field(config);
  } catch (const Error& error) {
    setting.fail(error.what());
  }
}

bool matches(std::string_view name, std::string_view pattern) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

Url server_url(const Setting& setting, std::uint16_t default_port) {
  const std::string& text = setting.text();
  Url url;
  try {
    url = parse_url(text, default_port);
  } catch (const Error& error) {
    setting.fail(error.what());
  }
  if (url.mode != Mode::single) setting.fail("must name one server, with redis:// or rediss://");
  return url;
}

void add_server(const Setting& setting, Config& config) {
  const bool sentinel = config.mode == Mode::sentinel;
  const Url url = server_url(setting, sentinel ? sentinel_port : redis_port);
  const bool first = config.addresses.empty();
  config.addresses.push_back(url.addresses.front());

  if (first && url.tls == true && !config.tls) config.tls.emplace();
  if (url.tls && *url.tls != config.tls.has_value()) {
    setting.fail("TLS must be used with every server or with none");
  }
  if (url.database && *url.database != config.database) {
    setting.fail("Java ignores a database in an address; give it with the key database");
  }
  const auto share = [&](const auto& given, auto& field) {
    if (!given) return;
    if (!first && *given != field) setting.fail("every server must take the same login");
    field = *given;
  };
  share(url.username, sentinel ? config.sentinel.username : config.username);
  share(url.password, sentinel ? config.sentinel.password : config.password);
}

void add_servers(const Setting& setting, Config& config) {
  for (const Setting& item : setting.items()) add_server(item, config);
  if (config.addresses.empty()) setting.fail("must list a server");
}

void set_trust_store(const Setting& setting, Config& config) {
  config.tls->ca_file = store_path(setting);
}

void set_key_store(const Setting& setting, Config& config) {
  config.tls->certificate_file = store_path(setting);
}

void check_store_type(const Setting& setting, Config& /*config*/) {
  static_cast<void>(setting.index_among({"PKCS12", "PEM", "JKS", "JCEKS"}));
}

void set_tls_versions(const Setting& setting, Config& config) {
  using Version = TlsConfig::Version;
  std::set<Version> versions;
  for (const Setting& item : setting.items()) {
    const auto version = item.choice<std::optional<Version>>({{"TLSv1.3", Version::tls1_3},
                                                              {"TLSv1.2", Version::tls1_2},
                                                              {"TLSv1.1", std::nullopt},
                                                              {"TLSv1", std::nullopt}});
    if (version) versions.insert(*version);
  }
  if (versions.empty()) setting.fail("must list TLSv1.2 or TLSv1.3");
  config.tls->min_version = *versions.begin();
  config.tls->max_version = *versions.rbegin();
}

void set_ciphers(const Setting& setting, Config& config) {
  for (const Setting& item : setting.items()) config.tls->ciphers.push_back(item.text());
}

}  // namespace redgrid::detail
