#include "topology/topology.hpp"

namespace redgrid::detail {
namespace {

/// Servers whose roles are given in the settings.
class FixedTopology final : public Topology {
 public:
  FixedTopology(const Config& config, Listener& listener) : config_(config), listener_(listener) {}

  void refresh() override {
    const auto& addresses = config_.addresses;
    listener_.on_layout({.shards = {{addresses.front(), {addresses.begin() + 1, addresses.end()}}},
                         .lists_replicas = config_.mode != Mode::single});
  }

 private:
  const Config& config_;
  Listener& listener_;
};

}  // namespace

std::unique_ptr<Topology> Topology::make(Engine& engine, Listener& listener) {
  switch (engine.config.mode) {
    case Mode::cluster:
      return make_cluster_topology(engine, listener);
    case Mode::sentinel:
      return make_sentinel_topology(engine, listener);
    case Mode::replicated:
      return make_replicated_topology(engine, listener);
    default:
      return std::make_unique<FixedTopology>(engine.config, listener);
  }
}

}  // namespace redgrid::detail
