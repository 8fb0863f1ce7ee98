#include <algorithm>
#include <optional>
#include <utility>

#include "topology/polled_topology.hpp"

namespace redgrid::detail {
namespace {

class ClusterTopology final : public PolledTopology {
 public:
  ClusterTopology(Engine& engine, Listener& listener)
      : PolledTopology(engine, listener, Endpoint::Role::master) {}

 private:
  void search() override {
    ask_in_turn({{"CLUSTER", "SLOTS"}}, [this](const Probe& probe, std::vector<Reply>& answers) {
      return read(probe, answers[0]);
    });
  }

  Layout read(const Probe& probe, Reply& slots) {
    if (!probe.server().clustered) {
      throw Error(Errc::invalid_config, "it is not part of a cluster; check Config::mode");
    }
    Layout layout;
    std::vector<Address> nodes;
    for (const Reply& range : accepted(slots).elements()) {
      const auto master = address_of(range[2], probe);
      if (!master) continue;
      Shard& shard = layout.shards.emplace_back(Shard{*master, {}, slot(range[0]), slot(range[1])});
      for (std::size_t i = 3; i < range.elements().size(); ++i) {
        if (const auto replica = address_of(range[i], probe)) shard.replicas.push_back(*replica);
      }
      // Each node lists them in an order of its own.
      std::ranges::sort(shard.replicas);
      nodes.push_back(shard.master);
      nodes.insert(nodes.end(), shard.replicas.begin(), shard.replicas.end());
    }
    if (layout.shards.empty()) throw Error(Errc::unreachable, "it knows of no slots");
    std::ranges::sort(layout.shards, {}, &Shard::first_slot);
    set_discovered(std::move(nodes));

    const ShardedChannels setting = engine_.config.sharded_channels;
    layout.sharded_channels = setting != ShardedChannels::off && probe.server().major_version >= 7;
    if (setting == ShardedChannels::on && !layout.sharded_channels) {
      throw Error(Errc::invalid_config, "Config::sharded_channels needs Redis 7 or later");
    }
    return layout;
  }

  static std::uint16_t slot(const Reply& number) {
    if (number.integer() < 0 || std::cmp_greater_equal(number.integer(), slot_count)) {
      throw Error(Errc::protocol_error, "it lists a slot that does not exist");
    }
    return static_cast<std::uint16_t>(number.integer());
  }

  [[nodiscard]] std::optional<Address> address_of(const Reply& node, const Probe& informant) const {
    return announced_address(engine_.config, node[0].is_nil() ? "" : node[0].text(),
                             std::to_string(node[1].integer()), informant.address());
  }
};

}  // namespace

std::unique_ptr<Topology> make_cluster_topology(Engine& engine, Topology::Listener& listener) {
  return std::make_unique<ClusterTopology>(engine, listener);
}

}  // namespace redgrid::detail
