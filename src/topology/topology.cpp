#include "topology/topology.hpp"

#include <charconv>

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

}  // namespace redgrid::detail
