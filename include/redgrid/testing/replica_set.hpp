#pragma once

#include <cstddef>
#include <vector>

#include <redgrid/testing/redis_server.hpp>

namespace redgrid::testing {

/// A master and its replicas, with no failover.
class ReplicaSet {
 public:
  /// Returns once every replica acknowledges writes.
  explicit ReplicaSet(std::size_t replicas = 1, const ServerOptions& options = {});

  /// The master.
  [[nodiscard]] RedisServer& master() { return nodes_.front(); }
  /// A replica, counted from 0.
  [[nodiscard]] RedisServer& replica(std::size_t index = 0) { return nodes_.at(index + 1); }
  /// The master, then the replicas.
  [[nodiscard]] std::vector<RedisServer>& nodes() { return nodes_; }

  /// Returns once every running replica has all that the master has.
  void wait_until_in_sync();

 private:
  std::vector<RedisServer> nodes_;
};

}  // namespace redgrid::testing
