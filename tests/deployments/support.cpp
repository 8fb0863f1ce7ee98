#include "support.hpp"

#include <stdexcept>

namespace redgrid::test {
namespace {

// The number in an INFO field such as `calls=3,usec=10`.
std::int64_t first_number(const std::string& field) {
  return field.empty() ? 0 : std::stoll(field.substr(field.find('=') + 1));
}

}  // namespace

testing::Cluster& shared_cluster() {
  static testing::Cluster cluster({.replicas = true, .node_timeout = 30s});
  return cluster;
}

RedisServer& another_master(testing::Cluster& cluster, const RedisServer& master) {
  for (RedisServer& node : cluster.nodes()) {
    if (&node != &master && node.info("role") == "master") return node;
  }
  throw std::logic_error("the cluster has only one master");
}

RedisServer& move_slot(testing::Cluster& cluster, const std::string& key) {
  const int slot = cluster.slot_of(key);
  RedisServer& target = another_master(cluster, cluster.owner(slot));
  cluster.begin_migration(slot, target);
  cluster.finish_migration(slot);
  return target;
}

Address address_of(const RedisServer& server) { return {"127.0.0.1", server.port()}; }

void tell_all(std::vector<RedisServer>& servers, const std::vector<std::string>& command) {
  for (RedisServer& server : servers) {
    if (server.running()) server.command(command).check();
  }
}

std::int64_t calls_of(RedisServer& server, const std::string& command) {
  // Redis 6.2 counts a command's subcommands together.
  const bool whole = RedisServer::major_version() < 7;
  return first_number(
      server.info("cmdstat_" + (whole ? command.substr(0, command.find('|')) : command)));
}

std::int64_t errors_of(RedisServer& server, const std::string& code) {
  return first_number(server.info("errorstat_" + code));
}

std::int64_t listeners(RedisServer& server, const std::string& channel, bool sharded) {
  return server.command({"PUBSUB", sharded ? "SHARDNUMSUB" : "NUMSUB", channel})[1].integer();
}

::testing::AssertionResult fails_with(Errc code, std::string_view part,
                                      const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    const bool expected = error.errc() == code && message.contains(part);
    return ::testing::AssertionResult(expected) << error.code().message() << ": " << message;
  }
  return ::testing::AssertionFailure() << "it succeeded";
}

::testing::AssertionResult cannot_connect(const Config& config, Errc code, std::string_view part) {
  return fails_with(code, part, [&] { const Client client(config); });
}

}  // namespace redgrid::test
