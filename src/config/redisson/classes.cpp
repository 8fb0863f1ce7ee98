#include "config/redisson/classes.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/keys.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

using Names = std::vector<std::string>;

/// Which of Redisson's `supported` classes the setting names, whatever package it is in now.
std::string class_of(const Setting& setting, const Names& supported, std::string_view remedy) {
  const Setting* property = setting.find("class");  // as in JSON
  const std::string& full = property != nullptr ? property->text() : setting.tag;
  if (full.empty()) {
    setting.fail(fmt::format("must name a class in a tag, as in !<org.redisson...{}> {{}}",
                             supported.front()));
  }
  std::string name = full.substr(full.rfind('.') + 1);
  const bool redissons = name == full || full.starts_with("org.redisson.");
  if (!redissons || !std::ranges::contains(supported, name)) {
    setting.fail(fmt::format("the class {} is not supported; use {}{}", in_quotes(full),
                             fmt::join(supported, ", "), remedy));
  }
  return name;
}

void allow_only(const Setting& object, const Names& properties) {
  for (const Setting& property : object.entries()) {
    if (property.name == "class") continue;
    if (!std::ranges::contains(properties, property.name)) {
      property.fail_unknown(property.name, properties);
    }
  }
}

const Setting& member_of(const Setting& object, std::string_view name) {
  const Setting* property = object.find(name);
  if (property == nullptr) object.fail(fmt::format("needs {}", name));
  return *property;
}

const Setting& only_property(const Setting& object, const char* name) {
  allow_only(object, {name});
  return member_of(object, name);
}

void check_kryo_options(const Setting& codec) {
  const Setting* references = codec.find("useReferences");
  if (references != nullptr && references->flag()) {
    references->fail("it changes how Kryo stores strings, which is not supported; remove it");
  }
  const Setting* allowed = codec.find("allowedClasses");
  if (allowed == nullptr) return;
  for (const Setting& name : allowed->items()) {
    if (name.text() == "[B") name.fail("it changes how Kryo stores byte[]; remove it");
  }
}

}  // namespace

Codec codec_of(const Setting& setting) {
  const std::string name =
      class_of(setting,
               {"Kryo5Codec", "JsonJacksonCodec", "TypedJsonJacksonCodec", "StringCodec",
                "LongCodec", "IntegerCodec", "DoubleCodec", "ByteArrayCodec"},
               ", or remove the key from a copy of the file and give each object its own codec");
  allow_only(setting, {"allowedClasses", "useReferences"});
  if (name == "Kryo5Codec") {
    check_kryo_options(setting);
    return Codec::kryo;
  }
  if (name == "JsonJacksonCodec") return Codec::jackson;
  return name == "TypedJsonJacksonCodec" ? Codec::typed_json : Codec::plain;
}

Backoff backoff_of(const Setting& setting) {
  const Names classes{"EqualJitterDelay", "FullJitterDelay", "DecorrelatedJitterDelay",
                      "ConstantDelay"};
  if (class_of(setting, classes, {}) == "ConstantDelay") {
    const Duration delay = only_property(setting, "delay").duration();
    return {delay, delay};
  }
  allow_only(setting, {"baseDelay", "maxDelay"});
  return {member_of(setting, "baseDelay").duration(), member_of(setting, "maxDelay").duration()};
}

void set_name_mapper(const Setting& setting, Config& config) {
  class_of(setting, {"PrefixNameMapper", "DefaultNameMapper"},
           ", or remove the key from a copy of the file and set Config::key_prefix");
  allow_only(setting, {"prefix"});
  if (const Setting* prefix = setting.find("prefix")) config.key_prefix = prefix->text();
}

void set_nat_mapper(const Setting& setting, Config& config) {
  const std::string name =
      class_of(setting, {"HostPortNatMapper", "HostNatMapper", "DefaultNatMapper"},
               ", or remove the key from a copy of the file and set Config::address_map");
  if (name == "HostPortNatMapper") set_address_map(only_property(setting, "hostsPortMap"), config);
  if (name != "HostNatMapper") return;
  for (const Setting& host : only_property(setting, "hostsMap").entries()) {
    config.host_map[host.name] = host.text();
  }
}

void set_address_map(const Setting& setting, Config& config) {
  for (const Setting& reachable : setting.entries()) {
    Setting announced = reachable;
    announced.value = reachable.name;
    config.address_map[server_url(announced).addresses.front()] =
        server_url(reachable).addresses.front();
  }
}

void check_command_mapper(const Setting& setting, Config& /*config*/) {
  class_of(setting, {"DefaultCommandMapper"}, ", with ACLs in place of renamed commands");
}

void check_load_balancer(const Setting& setting, Config& config) {
  if (config.read_from == ReadFrom::master) return;
  class_of(setting, {"RoundRobinLoadBalancer", "RandomLoadBalancer"}, ", or readMode MASTER");
}

}  // namespace redgrid::detail
