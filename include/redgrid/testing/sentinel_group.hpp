#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <redgrid/testing/redis_server.hpp>
#include <redgrid/testing/replica_set.hpp>

namespace redgrid::testing {

/// How to set up a `SentinelGroup`.
struct SentinelOptions {
  /// For the master and replicas. Give them a password with `{.config = {"requirepass ..."}}`.
  ServerOptions server{};
  /// Likewise for the Sentinels, which take their TLS setting from `server`.
  ServerOptions sentinel{};
  /// How long a server may be silent before it counts as down. Sentinels may take a second to
  /// connect to a new master, so with no more than that they may fail it over again.
  std::chrono::milliseconds down_after = std::chrono::milliseconds(1500);
};

/// A master, two replicas, and three Sentinels with a quorum of two. Waits throw after a minute.
class SentinelGroup {
 public:
  /// The name under which the Sentinels know the master.
  static constexpr const char* master_name = "mymaster";

  /// Returns once the group could fail over.
  explicit SentinelGroup(const SentinelOptions& options = {});

  /// The Sentinels.
  [[nodiscard]] std::vector<RedisServer>& sentinels() { return sentinels_; }
  /// The master and replicas, in the order they started.
  [[nodiscard]] std::vector<RedisServer>& nodes() { return servers_.nodes(); }

  /// The running master on which the running Sentinels agree. It waits for one, so after
  /// `master().kill()` or `master().pause()` it returns the successor once promoted.
  RedisServer& master();
  /// Has a Sentinel promote a replica, and returns that. The old master is demoted at once, and
  /// its connections stay open.
  RedisServer& fail_over();

 private:
  [[nodiscard]] bool is_agreed_master(RedisServer& node);
  void await_failover_readiness();

  ReplicaSet servers_;
  std::vector<RedisServer> sentinels_;
};

}  // namespace redgrid::testing
