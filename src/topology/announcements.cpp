#include "topology/announcements.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <string>
#include <utility>

#include <redgrid/error.hpp>

namespace redgrid::detail {
namespace {

std::uint16_t slot(const Reply& number) {
  if (number.integer() < 0 || std::cmp_greater_equal(number.integer(), slot_count)) {
    throw Error(Errc::protocol_error, "it lists a slot that does not exist");
  }
  return static_cast<std::uint16_t>(number.integer());
}

// A Sentinel's record of a server is a flat list of names and values.
std::map<std::string_view, std::string_view> fields_of(const Reply& record) {
  std::map<std::string_view, std::string_view> fields;
  for (std::size_t i = 0; i + 1 < record.elements().size(); i += 2) {
    fields[record[i].text()] = record[i + 1].text();
  }
  return fields;
}

}  // namespace

std::optional<Address> announced_address(const Config& config, std::string_view host,
                                         std::string_view port, const Address& informant) {
  Address address{host.empty() ? informant.host : std::string(host), 0};
  std::from_chars(port.data(), port.data() + port.size(), address.port);
  if (address.port == 0 || host == "?") return std::nullopt;

  if (const auto mapped = config.address_map.find(address); mapped != config.address_map.end()) {
    return mapped->second;
  }
  if (const auto mapped = config.host_map.find(address.host); mapped != config.host_map.end()) {
    address.host = mapped->second;
  }
  return address;
}

std::vector<Shard> read_slots(const Config& config, const Reply& slots, const Address& informant) {
  const auto address_of = [&](const Reply& node) {
    return announced_address(config, node[0].is_nil() ? "" : node[0].text(),
                             std::to_string(node[1].integer()), informant);
  };
  std::vector<Shard> shards;
  for (const Reply& range : slots.elements()) {
    const auto master = address_of(range[2]);
    if (!master) continue;
    Shard shard{*master, {}};
    shard.first_slot = slot(range[0]);
    shard.last_slot = slot(range[1]);
    if (shard.first_slot > shard.last_slot) {
      throw Error(Errc::protocol_error, "it lists slots that end before they begin");
    }
    for (std::size_t i = 3; i < range.elements().size(); ++i) {
      if (const auto replica = address_of(range[i])) shard.replicas.push_back(*replica);
    }
    // Each node lists them in an order of its own.
    std::ranges::sort(shard.replicas);
    shards.push_back(std::move(shard));
  }
  std::ranges::sort(shards, {}, &Shard::first_slot);
  return shards;
}

Address read_master(const Config& config, const Reply& named, const Address& informant) {
  const auto master = announced_address(config, named[0].text(), named[1].text(), informant);
  if (!master) throw Error(Errc::protocol_error, "it gives no usable address for the master");
  return *master;
}

std::vector<Address> read_healthy(const Config& config, const Reply& servers,
                                  const Address& informant) {
  std::vector<Address> addresses;
  if (!servers.is_list()) return addresses;  // an ACL may allow only the master's address
  for (const Reply& server : servers.elements()) {
    auto fields = fields_of(server);
    fields.try_emplace("master-link-status", "ok");
    const bool up = !fields["flags"].contains("_down") && fields["master-link-status"] == "ok";
    const auto address = announced_address(config, fields["ip"], fields["port"], informant);
    if (up && address) addresses.push_back(*address);
  }
  std::ranges::sort(addresses);
  return addresses;
}

std::uint64_t read_epoch(const Reply& master) {
  const std::string_view text = fields_of(master)["config-epoch"];
  std::uint64_t epoch = 0;
  std::from_chars(text.data(), text.data() + text.size(), epoch);
  return epoch;
}

}  // namespace redgrid::detail
