#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <redgrid/testing/redis_server.hpp>

namespace redgrid::testing {

/// How to set up a `Cluster`.
struct ClusterOptions {
  /// Whether each master has a replica.
  bool replicas = false;
  /// For every node.
  ServerOptions server{};
  /// How long a node may be silent before it counts as down.
  std::chrono::milliseconds node_timeout = std::chrono::seconds(1);
};

/// A Redis Cluster of three masters with a third of the slots each. Waits throw after a minute.
class Cluster {
 public:
  /// Returns once it serves, which Redis allows two seconds after starting.
  explicit Cluster(const ClusterOptions& options = {});

  /// The first masters, then their replicas in the same order.
  [[nodiscard]] std::vector<RedisServer>& nodes() { return nodes_; }
  /// The slot that the servers give a key.
  [[nodiscard]] int slot_of(const std::string& key);
  /// The master of a slot, as the first running node sees it.
  [[nodiscard]] RedisServer& owner(int slot);
  /// The master of a key's slot.
  [[nodiscard]] RedisServer& owner(const std::string& key) { return owner(slot_of(key)); }
  /// A running replica of a master. It waits for one that is connected.
  [[nodiscard]] RedisServer& replica_of(const RedisServer& master);

  /// Marks a slot as moving to another master. Its keys stay where they are.
  void begin_migration(int slot, RedisServer& target);
  /// Moves up to `limit` keys of a migrating slot, and says how many it found.
  std::size_t migrate_keys(int slot, std::size_t limit);
  /// Moves the remaining keys, then the slot.
  void finish_migration(int slot);

  /// Swaps a master with its replica, losing no write, and returns the new master.
  RedisServer& fail_over(RedisServer& master);
  /// Kills a master, and returns its replica once that has taken over.
  RedisServer& kill_master(RedisServer& master);
  /// Returns once the running nodes all serve, and agree on a running master for every slot.
  void wait_until_settled();

 private:
  void assign_slots();
  void introduce_nodes();
  void attach_replicas();
  [[nodiscard]] RedisServer& any_running_node();

  std::vector<RedisServer> nodes_;
  /// The target of each migrating slot.
  std::map<int, RedisServer*> migrations_;
};

}  // namespace redgrid::testing
