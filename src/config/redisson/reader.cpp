#include "config/redisson/reader.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/redisson/keys.hpp"
#include "config/redisson/variables.hpp"
#include "config/syntax/words.hpp"
#include "config/syntax/yaml.hpp"

namespace redgrid::detail {
namespace {

struct Block {
  std::string_view name;
  Mode mode;
};

constexpr std::array blocks{
    Block{"singleServerConfig", Mode::single},
    Block{"sentinelServersConfig", Mode::sentinel},
    Block{"clusterServersConfig", Mode::cluster},
    Block{"masterSlaveServersConfig", Mode::master_replica},
    Block{"replicatedServersConfig", Mode::replicated},
};

constexpr std::array paid_blocks{"proxyServersConfig", "multiClusterServersConfig",
                                 "multiSentinelServersConfig"};

std::vector<std::string> names_in(Places places) {
  std::vector<std::string> names;
  for (const RedissonKey& key : redisson_keys()) {
    if ((key.places & places) != 0) names.emplace_back(key.name);
  }
  if ((places & top_level) != 0) {
    for (const Block& block : blocks) names.emplace_back(block.name);
  }
  for (const std::string_view name : ignored_redisson_keys()) names.emplace_back(name);
  return names;
}

std::string describe(Places places) {
  std::vector<std::string_view> names;
  if ((places & top_level) != 0) names.emplace_back("the top level");
  for (const Block& block : blocks) {
    if ((places & block_of(block.mode)) != 0) names.push_back(block.name);
  }
  return fmt::to_string(fmt::join(names, " or "));
}

void check_names(const Setting& map, Places place) {
  const std::vector<std::string> known = names_in(place);
  for (const Setting& entry : map.entries()) {
    const auto fits = [&](std::string_view pattern) { return matches(entry.name, pattern); };
    if (std::ranges::any_of(known, fits)) continue;
    const auto keys = redisson_keys();
    const auto key = std::ranges::find(keys, entry.name, &RedissonKey::name);
    if (key != keys.end()) entry.fail("is out of place; move it to " + describe(key->places));
    if (std::ranges::any_of(paid_blocks, fits)) {
      entry.fail("this mode of Redisson PRO is not supported; use " + describe(~top_level));
    }
    entry.fail_unknown(entry.name, known);
  }
}

// As in Java, a key at the top level outranks the same key in the block.
void apply_keys(const Setting& root, const Setting& block, const Substituted& text,
                Config& config) {
  for (const RedissonKey& key : redisson_keys()) {
    const Setting* setting = root.find(key.name);
    if (setting == nullptr) setting = block.find(key.name);
    if (key.required && (key.places & block_of(config.mode)) != 0 &&
        (setting == nullptr || setting->empty())) {
      block.fail(fmt::format("needs {}", key.name));
    }
    if (setting == nullptr || (key.name.starts_with("ssl") && !config.tls)) continue;
    text.require_complete(*setting);
    apply(key.effect, *setting, config);
  }
}

const Block& block_in(const Setting& root) {
  const Block* chosen = nullptr;
  for (const Block& block : blocks) {
    const Setting* setting = root.find(block.name);
    if (setting == nullptr) continue;
    if (chosen != nullptr) setting->fail(fmt::format("{} is given too; keep one", chosen->name));
    chosen = &block;
  }
  if (chosen == nullptr) root.origin->fail(0, "it names no servers; add " + describe(~top_level));
  return *chosen;
}

}  // namespace

bool is_redisson(std::string_view text) {
  const std::vector<std::string> own{"singleServerConfig", "codec"};
  bool found = false;
  for (std::string_view line : split(text, '\n')) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t{\"'"), line.size()));
    const std::string key = relaxed(leading_key(line));
    if (key == "SPRING" || key.starts_with("SPRING.")) return false;
    found = found || key.ends_with("SERVERSCONFIG") || likely_meant(key, own);
  }
  return found;
}

Config read_redisson(std::string_view text, const std::shared_ptr<const Origin>& origin) {
  const Substituted substituted(text, *origin);
  const std::vector<Setting> documents = parse_yaml(substituted.text(), origin);
  if (documents.empty()) origin->fail(0, "it holds no settings");
  if (documents.size() > 1) documents[1].fail("Redisson reads one document; remove the ---");
  const Setting& root = documents.front();
  check_names(root, top_level);

  const Block& block = block_in(root);
  const Setting& servers = *root.find(block.name);
  check_names(servers, block_of(block.mode));

  Config config;
  config.mode = block.mode;
  config.addresses.clear();
  config.codec = Codec::kryo;
  apply_keys(root, servers, substituted, config);
  return config;
}

}  // namespace redgrid::detail
