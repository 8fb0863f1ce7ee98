#include <algorithm>

#include <fmt/format.h>

#include <redgrid/testing/replica_set.hpp>

#include "deployments/waiting.hpp"
#include "os/socket.hpp"

namespace redgrid::testing {

ReplicaSet::ReplicaSet(std::size_t replicas, const ServerOptions& options) {
  nodes_.emplace_back(options);
  ServerOptions following = options;
  following.config.push_back(fmt::format("replicaof {} {}", detail::loopback, master().port()));
  while (nodes_.size() <= replicas) nodes_.emplace_back(following);
  wait_until_in_sync();
}

void ReplicaSet::wait_until_in_sync() {
  const auto replicas = std::count_if(nodes_.begin() + 1, nodes_.end(),
                                      [](const RedisServer& node) { return node.running(); });
  detail::await("the replicas to catch up", [&] {
    // Until a replica has attached, nothing is replicated, and WAIT would have nothing to wait for.
    if (std::stol(master().info("connected_slaves")) < replicas) return false;
    // WAIT covers only its own connection's writes. A message is replicated and leaves no key.
    RedisConnection connection = master().connect();
    connection.command({"PUBLISH", "redgrid-testing", ""}).check();
    return connection.command({"WAIT", std::to_string(replicas), "100"}).integer() >= replicas;
  });
}

}  // namespace redgrid::testing
