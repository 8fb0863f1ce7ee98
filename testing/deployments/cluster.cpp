#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include <redgrid/testing/cluster.hpp>

#include "deployments/waiting.hpp"
#include "fixture_user.hpp"
#include "os/socket.hpp"

namespace redgrid::testing {
namespace {

using detail::all_running;
using detail::await;
using detail::loopback;
using std::to_string;

constexpr std::size_t master_count = 3;
constexpr std::size_t slot_count = 16384;

/// The port of each range's master, by the range's first slot.
using SlotMap = std::map<std::int64_t, std::int64_t>;

SlotMap slot_map(RedisServer& node) {
  SlotMap map;
  for (const Reply& range : node.command({"CLUSTER", "SLOTS"}).elements()) {
    map[range[0].integer()] = range[2][1].integer();
  }
  return map;
}

std::string id_of(RedisServer& node) { return node.command({"CLUSTER", "MYID"}).text(); }

bool reports(RedisServer& node, const char* subcommand, std::string_view text) {
  return node.command({"CLUSTER", subcommand}).text().contains(text);
}

/// Waits until every node lists the replica, as clients and the voters in an election need.
void await_listed(std::vector<RedisServer>& nodes, RedisServer& replica) {
  const auto lists_replica = [&](RedisServer& node) {
    for (const Reply& range : node.command({"CLUSTER", "SLOTS"}).elements()) {
      const std::vector<Reply> fields = range.elements();  // First slot, last, master, replicas.
      for (std::size_t i = 3; i < fields.size(); ++i) {
        if (fields[i][1].integer() == replica.port()) return true;
      }
    }
    // A meeting brings the news at once. Gossip may take half the node timeout.
    replica.command({"CLUSTER", "MEET", loopback, to_string(node.port())}).check();
    return false;
  };
  await("every node to list a replica", [&] {
    const auto lags = [&](RedisServer& node) { return node.running() && !lists_replica(node); };
    return std::ranges::count_if(nodes, lags) == 0;
  });
}

}  // namespace

Cluster::Cluster(const ClusterOptions& options) {
  ServerOptions node = options.server;
  node.mode = ServerMode::cluster;
  node.config.insert(node.config.begin(),
                     {fmt::format("cluster-node-timeout {}", options.node_timeout.count()),
                      "cluster-replica-validity-factor 0",
                      // CLUSTER SLOTS hides a replica until it has replicated something.
                      "repl-ping-replica-period 1"});
  while (nodes_.size() < master_count * (options.replicas ? 2 : 1)) nodes_.emplace_back(node);

  assign_slots();
  introduce_nodes();
  if (options.replicas) attach_replicas();
  wait_until_settled();
}

void Cluster::assign_slots() {
  for (std::size_t i = 0; i < master_count; ++i) {
    std::vector<std::string> command{"CLUSTER", "ADDSLOTS"};
    const std::size_t end = (i + 1) * slot_count / master_count;
    for (std::size_t slot = i * slot_count / master_count; slot < end; ++slot) {
      command.push_back(to_string(slot));
    }
    nodes_[i].command(command).check();
  }
}

void Cluster::introduce_nodes() {
  // Distinct epochs and direct meetings spare the nodes rounds of gossip.
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    nodes_[i].command({"CLUSTER", "SET-CONFIG-EPOCH", to_string(i + 1)}).check();
  }
  await("the nodes to meet", [&] {
    bool acquainted = true;
    for (RedisServer& other : nodes_) {
      const std::string id = id_of(other);
      for (RedisServer& node : nodes_) {
        if (reports(node, "NODES", id)) continue;
        // Repeated, because a handshake expires. Redis ignores it while one is under way.
        node.command({"CLUSTER", "MEET", loopback, to_string(other.port())}).check();
        acquainted = false;
      }
    }
    return acquainted;
  });
}

void Cluster::attach_replicas() {
  for (std::size_t i = 0; i < master_count; ++i) {
    nodes_[master_count + i].command({"CLUSTER", "REPLICATE", id_of(nodes_[i])}).check();
  }
  for (std::size_t i = 0; i < master_count; ++i) await_listed(nodes_, replica_of(nodes_[i]));
}

RedisServer& Cluster::any_running_node() {
  return detail::await_server("a running node", nodes_, [](RedisServer&) { return true; });
}

int Cluster::slot_of(const std::string& key) {
  return static_cast<int>(any_running_node().command({"CLUSTER", "KEYSLOT", key}).integer());
}

RedisServer& Cluster::owner(int slot) {
  for (const Reply& range : any_running_node().command({"CLUSTER", "SLOTS"}).elements()) {
    if (slot < range[0].integer() || slot > range[1].integer()) continue;
    for (RedisServer& node : nodes_) {
      if (node.port() == range[2][1].integer()) return node;
    }
  }
  throw std::out_of_range(fmt::format("slot {} has no master", slot));
}

RedisServer& Cluster::replica_of(const RedisServer& master) {
  if (nodes_.size() == master_count) throw std::logic_error("this cluster has no replicas");
  return detail::await_server("a replica of " + master.address(), nodes_,
                              [&](RedisServer& node) { return detail::follows(node, master); });
}

void Cluster::begin_migration(int slot, RedisServer& target) {
  RedisServer& source = owner(slot);
  target.command({"CLUSTER", "SETSLOT", to_string(slot), "IMPORTING", id_of(source)}).check();
  source.command({"CLUSTER", "SETSLOT", to_string(slot), "MIGRATING", id_of(target)}).check();
  migrations_[slot] = &target;
}

std::size_t Cluster::migrate_keys(int slot, std::size_t limit) {
  const RedisServer& target = *migrations_.at(slot);
  RedisServer& source = owner(slot);
  const std::vector<std::string> keys =
      source.command({"CLUSTER", "GETKEYSINSLOT", to_string(slot), to_string(limit)}).texts();
  if (keys.empty()) return 0;

  std::vector<std::string> command{"MIGRATE", loopback, to_string(target.port()), "", "0", "10000"};
  command.insert(command.end(), {"AUTH2", detail::fixture_user, detail::fixture_password, "KEYS"});
  command.insert(command.end(), keys.begin(), keys.end());
  source.command(command).check();
  return keys.size();
}

void Cluster::finish_migration(int slot) {
  constexpr std::size_t keys_per_step = 100;
  while (migrate_keys(slot, keys_per_step) > 0) {
  }
  RedisServer& source = owner(slot);
  RedisServer& target = *migrations_.extract(slot).mapped();
  // The target first, or the two would redirect clients to each other.
  const std::vector<std::string> assign{"CLUSTER", "SETSLOT", to_string(slot), "NODE",
                                        id_of(target)};
  target.command(assign).check();
  source.command(assign).check();
  wait_until_settled();
}

RedisServer& Cluster::fail_over(RedisServer& master) {
  RedisServer& replica = replica_of(master);
  await_listed(nodes_, replica);
  replica.command({"CLUSTER", "FAILOVER"}).check();
  await("the master and its replica to swap", [&] { return detail::follows(master, replica); });
  master.command({"CLIENT", "UNPAUSE"}).check();  // Redis 6.2 would block writes for ten seconds.
  wait_until_settled();
  return replica;
}

RedisServer& Cluster::kill_master(RedisServer& master) {
  RedisServer& replica = replica_of(master);
  await_listed(nodes_, replica);
  master.kill();
  wait_until_settled();
  return replica;
}

void Cluster::wait_until_settled() {
  await("the cluster to settle", [&] {
    const SlotMap map = slot_map(any_running_node());
    const auto master_runs = [&](const SlotMap::value_type& range) {
      return std::ranges::any_of(nodes_, [&](const RedisServer& node) {
        return node.port() == range.second && node.running();
      });
    };
    return std::ranges::all_of(map, master_runs) && all_running(nodes_, [&](RedisServer& node) {
             return reports(node, "INFO", "cluster_state:ok") && slot_map(node) == map;
           });
  });
}

}  // namespace redgrid::testing
