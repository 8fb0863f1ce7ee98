#include "config/spring/reader.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "config/file.hpp"
#include "config/redisson/reader.hpp"
#include "config/spring/keys.hpp"
#include "config/syntax/words.hpp"

namespace redgrid::detail {
namespace {

constexpr std::string_view inline_yaml_key = "spring.redis.redisson.config";
constexpr std::string_view yaml_file_key = "spring.redis.redisson.file";

std::string without_dots(std::string key) {
  std::erase(key, '.');
  return key;
}

/// The properties under one prefix.
class Section {
 public:
  Section(const Properties& properties, std::string prefix, const SpringKeys& keys)
      : properties_(properties), prefix_(std::move(prefix)), keys_(keys) {}

  [[nodiscard]] const std::string& prefix() const { return prefix_; }

  [[nodiscard]] std::optional<Setting> find(std::string_view name) const {
    return properties_.find(whole(name));
  }

  [[nodiscard]] bool is_in_files() const {
    return std::ranges::any_of(keys_.used, [&](const Key& key) {
      return properties_.in_files().contains(relaxed(whole(key.name)));
    });
  }

  [[nodiscard]] bool is_set() const {
    return std::ranges::any_of(keys_.used,
                               [&](const Key& key) { return find(key.name).has_value(); });
  }

  void apply_to(Config& config) const {
    for (const Key& key : keys_.used) {
      if (const auto setting = find(key.name)) apply(key.effect, *setting, config);
    }
  }

  /// Spring ignores a key that it does not know, and so hides mistakes.
  void refuse_unknown_keys() const {
    std::vector<std::string> known{std::string(inline_yaml_key), std::string(yaml_file_key)};
    for (const Key& key : keys_.used) known.push_back(whole(key.name));
    for (const std::string_view pattern : keys_.ignored) known.push_back(whole(pattern));

    const std::string start = relaxed(prefix_);
    for (const auto& [key, setting] : properties_.in_files()) {
      if (key + '.' == start && !setting.empty()) {
        setting.fail("must hold keys, each with a colon and a space before its value");
      }
      if (key.starts_with(start) && !is_known(key, setting, known)) {
        setting.fail_unknown(key, known);
      }
    }
    // Platforms add variables of their own, so only a near miss is taken for a mistake.
    for (const auto& [key, variable] : properties_.in_environment()) {
      if (!key.starts_with(start) || is_known(key, variable, known)) continue;
      const auto meant = likely_meant(key, known);
      if (meant && without_dots(relaxed(*meant)) != without_dots(key)) {
        variable.fail_unknown(key, known);
      }
    }
  }

 private:
  [[nodiscard]] std::string whole(std::string_view name) const {
    return prefix_ + std::string(name);
  }

  static bool is_known(const std::string& key, const Setting& setting,
                       const std::vector<std::string>& known) {
    return std::ranges::any_of(known, [&](const std::string& spelt) {
      const std::string pattern = relaxed(spelt);
      const bool empty_parent = setting.empty() && pattern.starts_with(key + '.');
      return empty_parent || matches(key, pattern);
    });
  }

  const Properties& properties_;
  std::string prefix_;
  const SpringKeys& keys_;
};

// Finds the likes of spring.data.reddis.host, and of redisson's keys under the newer prefix.
void refuse_misspelt_prefixes(const Properties& properties) {
  const std::vector<std::string> prefixes{"spring.data.redis", "spring.redis"};
  for (const auto& [key, setting] : properties.in_files()) {
    if (key.starts_with("SPRING.DATA.REDIS.REDISSON.") && !setting.empty()) {
      setting.fail("Java reads this only under spring.redis.redisson; move it there");
    }
    for (const Key& known : redis_keys.used) {
      if (key.size() <= known.name.size()) continue;
      const std::string ending = '.' + relaxed(known.name);
      if (!key.ends_with(ending)) continue;
      const std::string prefix = key.substr(0, key.size() - ending.size());
      const auto meant = likely_meant(prefix, prefixes);
      // spring.redis2 and the like are an application's second server.
      if (meant && relaxed(*meant) != prefix &&
          !parse_number<int>(prefix.substr(prefix.size() - 1))) {
        setting.fail(fmt::format("unknown key; did you mean {}.{}?", *meant, known.name));
      }
    }
  }
}

std::vector<std::string> values_of(const std::optional<Setting>& setting) {
  if (!setting) return {};
  std::vector<std::string> values{setting->value};
  for (const Setting& item : setting->children) values.push_back(item.value);
  return values;
}

// Each version of Spring Boot reads one prefix, and the file does not say which version it is for.
void require_agreement(const Section& newer, const Section& older) {
  for (const Key& key : redis_keys.used) {
    const auto in_newer = newer.find(key.name);
    const auto in_older = older.find(key.name);
    if (values_of(in_newer) == values_of(in_older)) continue;
    (in_older ? in_older : in_newer)
        ->fail(fmt::format("{}{} does not say the same, and Spring Boot reads only one of the two "
                           "prefixes (spring.data.redis from 3.0); remove the other",
                           (in_older ? newer : older).prefix(), key.name));
  }
}

const Section& choose(const Section& newer, const Section& older, const Origin& origin) {
  const bool by_files = newer.is_in_files() || older.is_in_files();
  const bool use_newer = by_files ? newer.is_in_files() : newer.is_set();
  const bool use_older = by_files ? older.is_in_files() : older.is_set();
  if (use_newer && use_older) require_agreement(newer, older);
  if (!use_newer && !use_older) {
    origin.fail(0,
                "it has no Redis settings in the active profiles; it needs keys under "
                "spring.data.redis or spring.redis, or a block of Redisson's such as "
                "singleServerConfig");
  }
  return use_newer ? newer : older;  // NOLINT(*-const-ref-from-parameter): both are named
}

void apply_bundle(const Properties& properties, const Setting& name, Config& config) {
  const Section pem(properties, "spring.ssl.bundle.pem." + name.text() + '.', pem_bundle_keys);
  const Section jks(properties, "spring.ssl.bundle.jks." + name.text() + '.', jks_bundle_keys);
  pem.refuse_unknown_keys();
  jks.refuse_unknown_keys();
  if (pem.is_set() == jks.is_set()) {
    name.fail("must name one bundle under spring.ssl.bundle.pem or spring.ssl.bundle.jks");
  }
  (pem.is_set() ? pem : jks).apply_to(config);
}

std::optional<Config> read_redisson_settings(const Properties& properties) {
  if (const auto yaml = properties.find_text(inline_yaml_key)) {
    return read_redisson(yaml->text(),
                         std::make_shared<const Origin>(
                             Origin{"the YAML at " + yaml->place() + ",", yaml->origin->folder}));
  }
  if (const auto file = properties.find(yaml_file_key)) {
    const std::string path = file->path();
    return read_redisson(read_text(path, file->place() + ": "), Origin::of_file(path));
  }
  return std::nullopt;
}

}  // namespace

Config read_spring(const Properties& properties) {
  if (auto config = read_redisson_settings(properties)) return std::move(*config);

  const Section newer(properties, "spring.data.redis.", redis_keys);
  const Section older(properties, "spring.redis.", redis_keys);
  refuse_misspelt_prefixes(properties);
  newer.refuse_unknown_keys();
  older.refuse_unknown_keys();
  const Section& redis = choose(newer, older, properties.origin());

  Config config;
  config.addresses = {{"localhost", redis_port}};
  config.codec = Codec::kryo;
  redis.apply_to(config);
  if (config.mode == Mode::cluster) config.database = 0;  // Java passes none to a cluster
  if (config.mode == Mode::sentinel && config.sentinel.master_name.empty()) {
    redis.find("sentinel.nodes")->fail("needs sentinel.master");
  }
  if (const auto bundle = redis.find("ssl.bundle"); bundle && config.tls) {
    apply_bundle(properties, *bundle, config);
  }
  return config;
}

}  // namespace redgrid::detail
