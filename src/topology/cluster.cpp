#include <utility>
#include <vector>

#include "topology/announcements.hpp"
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
    Layout layout{.shards = read_slots(engine_.config, accepted(slots), probe.address())};
    if (layout.shards.empty()) throw Error(Errc::unreachable, "it knows of no slots");
    std::vector<Address> nodes;
    for (const Shard& shard : layout.shards) {
      nodes.push_back(shard.master);
      nodes.insert(nodes.end(), shard.replicas.begin(), shard.replicas.end());
    }
    set_discovered(std::move(nodes));

    const ShardedChannels setting = engine_.config.sharded_channels;
    layout.sharded_channels = setting != ShardedChannels::off && probe.server().major_version >= 7;
    if (setting == ShardedChannels::on && !layout.sharded_channels) {
      throw Error(Errc::invalid_config, "Config::sharded_channels needs Redis 7 or later");
    }
    return layout;
  }
};

}  // namespace

std::unique_ptr<Topology> make_cluster_topology(Engine& engine, Topology::Listener& listener) {
  return std::make_unique<ClusterTopology>(engine, listener);
}

}  // namespace redgrid::detail
