// What a cluster's node or a Sentinel says is refused, or gives slots that exist and usable
// addresses.

#include <algorithm>
#include <vector>

#include "fuzz/replies.hpp"
#include "topology/announcements.hpp"

namespace redgrid::fuzz {
namespace {

void check_address(const Address& address) {
  // Port 0 would make the host the path of a Unix socket.
  require(address.port != 0, "an address has a port");
  require(!address.host.empty() && address.host != "?", "an address has a host");
  require(address.host != "inner", "hosts are mapped");
}

void check_addresses(const std::vector<Address>& addresses) {
  require(std::ranges::is_sorted(addresses), "addresses are sorted");
  std::ranges::for_each(addresses, check_address);
}

void check_shards(const std::vector<detail::Shard>& shards) {
  require(std::ranges::is_sorted(shards, {}, &detail::Shard::first_slot), "shards are sorted");
  for (const detail::Shard& shard : shards) {
    require(shard.first_slot <= shard.last_slot && shard.last_slot < detail::slot_count,
            "a shard's slots exist");
    check_address(shard.master);
    check_addresses(shard.replicas);
  }
}

}  // namespace

void check(std::string_view input) {
  Config config;
  config.host_map["inner"] = "outer";
  const Address informant{"informant", 1};
  for_each_reply(input, [&](const Reply& reply) {
    const auto read = [&](auto reader) {
      return attempt(Errc::protocol_error, [&] { return reader(config, reply, informant); });
    };
    if (const auto shards = read(detail::read_slots)) check_shards(*shards);
    if (const auto master = read(detail::read_master)) check_address(*master);
    if (const auto servers = read(detail::read_healthy)) check_addresses(*servers);
    attempt(Errc::protocol_error, [&] { return detail::read_epoch(reply); });
  });
}

}  // namespace redgrid::fuzz
