#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <redgrid/config.hpp>
#include <redgrid/error.hpp>

#include "core/engine.hpp"
#include "core/slot.hpp"

namespace redgrid::detail {

/// A master, its replicas and the slots that they serve.
struct Shard {
  Address master;
  std::vector<Address> replicas;
  std::uint16_t first_slot = 0;
  std::uint16_t last_slot = slot_count - 1;

  friend bool operator==(const Shard&, const Shard&) = default;
};

/// Which servers serve which keys now. A master appears once for each of its slot ranges.
struct Layout {
  std::vector<Shard> shards;
  /// Whether the channels that Redisson would shard are sharded.
  bool sharded_channels = false;
  /// If false, the masters may have replicas that are not listed.
  bool lists_replicas = true;

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// Finds a deployment's layout and follows its changes. For the I/O thread only.
class Topology {
 public:
  class Listener {
   public:
    virtual void on_layout(const Layout& layout) = 0;
    /// A search has found nothing. The last layout stands.
    virtual void on_search_failed(const Error& cause) = 0;

   protected:
    ~Listener() = default;
  };

  /// The topology that the engine's settings describe.
  static std::unique_ptr<Topology> make(Engine& engine, Listener& listener);

  virtual ~Topology() = default;

  /// Looks for the layout soon. Requests that come close together share one search.
  virtual void refresh() = 0;
  virtual void close() {}
};

std::unique_ptr<Topology> make_cluster_topology(Engine& engine, Topology::Listener& listener);
std::unique_ptr<Topology> make_sentinel_topology(Engine& engine, Topology::Listener& listener);
std::unique_ptr<Topology> make_replicated_topology(Engine& engine, Topology::Listener& listener);

}  // namespace redgrid::detail
