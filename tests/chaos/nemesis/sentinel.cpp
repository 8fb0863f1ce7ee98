#include <algorithm>
#include <chrono>
#include <iterator>

#include <redgrid/testing/sentinel_group.hpp>

#include "chaos/nemesis/deployment.hpp"
#include "chaos/nemesis/failover_witness.hpp"

namespace redgrid::chaos {
namespace {

constexpr const char* master_name = testing::SentinelGroup::master_name;

/// The value of a field in a Sentinel's record, which is a flat list of names and values.
std::string field(const testing::Reply& record, const std::string& name) {
  const std::vector<std::string> texts = record.texts();
  return *std::next(std::ranges::find(texts, name));
}

/// The Sentinels choose and announce a new master, but the nemesis changes the roles. Left to
/// themselves they undo a forced promotion at times, or demote a master before it is witnessed.
class Sentinel final : public Deployment {
 public:
  Sentinel() {
    for (RedisServer& sentinel : group_.sentinels()) {
      sentinel.command({"SENTINEL", "SET", master_name, "failover-timeout", "600000"}).check();
      for (const char* command : {"SLAVEOF", "REPLICAOF"}) {
        sentinel.command({"SENTINEL", "SET", master_name, "rename-command", command, "DISARMED"})
            .check();
      }
    }
  }

  std::vector<RedisServer>& nodes() override { return group_.nodes(); }
  std::vector<RedisServer*> servers() override {
    std::vector<RedisServer*> all = Deployment::servers();
    for (RedisServer& sentinel : group_.sentinels()) all.push_back(&sentinel);
    return all;
  }
  RedisServer& master_of(const std::string&) override { return group_.master(); }
  void settle() override {
    await_replicas(nodes(), 1);
    // A Sentinel that has been starved does nothing for 30 seconds.
    for (RedisServer& sentinel : group_.sentinels()) {
      await("a Sentinel to end its failover", [&] {
        return field(sentinel.command({"SENTINEL", "MASTER", master_name}), "flags") == "master";
      });
    }
    group_.master();
  }

 private:
  std::vector<Fault> own_faults() override {
    return {{"master killed, failover", [this](Occasion& now) { return kill_master(now); }},
            {"failover past a live master", [this](Occasion& now) { return depose_master(now); }},
            {"replica killed", [this](Occasion& now) { return kill_replica(now); }},
            {"Sentinel killed", [this](Occasion& now) { return kill_sentinel(now); }}};
  }

  bool kill_master(Occasion& occasion) {
    RedisServer& master = group_.master();
    FailoverWitness witness(master, replicas());
    witness.freeze();
    master.kill();
    occasion.linger();
    RedisServer& promoted = promote(occasion, master);
    witness.testify(promoted, occasion.history);
    start_as_replica(master, promoted);
    return true;
  }

  /// For a while there are two masters, and all that the old one accepts is lost.
  bool depose_master(Occasion& occasion) {
    RedisServer& master = group_.master();
    FailoverWitness witness(master, replicas());
    RedisServer& promoted = promote(occasion, master);
    witness.freeze();
    follow(master, promoted);
    master.command({"CLIENT", "UNPAUSE"}).check();
    witness.testify(promoted, occasion.history);
    return true;
  }

  bool kill_replica(Occasion& occasion) {
    const std::vector<RedisServer*> candidates = replicas();
    RedisServer& replica = *occasion.dice.pick(candidates);
    replica.kill();
    occasion.linger();
    start_as_replica(replica, group_.master());
    return true;
  }

  bool kill_sentinel(Occasion& occasion) {
    RedisServer& sentinel = occasion.dice.pick(group_.sentinels());
    sentinel.kill();
    occasion.linger();
    sentinel.start();
    return true;
  }

  std::vector<RedisServer*> replicas() {
    std::vector<RedisServer*> all = Deployment::servers();
    std::erase(all, &group_.master());
    return all;
  }

  RedisServer& promote(Occasion& occasion, const RedisServer& old_master) {
    RedisServer& sentinel = occasion.dice.pick(group_.sentinels());
    std::string port;
    await("a Sentinel to choose a replica", [&] {
      for (const auto& replica :
           sentinel.command({"SENTINEL", "REPLICAS", master_name}).elements()) {
        if (field(replica, "flags").contains("promoted")) port = field(replica, "port");
      }
      if (port.empty()) sentinel.command({"SENTINEL", "FAILOVER", master_name});
      return !port.empty();
    });

    RedisServer& chosen = *std::ranges::find(nodes(), std::stoi(port), &RedisServer::port);
    chosen.command({"REPLICAOF", "NO", "ONE"}).check();
    await("a Sentinel to name the new master", [&] {
      return sentinel.command({"SENTINEL", "GET-MASTER-ADDR-BY-NAME", master_name})[1].text() ==
             port;
    });
    for (RedisServer& node : nodes()) {
      if (&node != &chosen && &node != &old_master) follow(node, chosen);
    }
    return chosen;
  }

  static void follow(RedisServer& node, const RedisServer& master) {
    node.command({"REPLICAOF", "127.0.0.1", std::to_string(master.port())}).check();
  }

  static void start_as_replica(RedisServer& node, const RedisServer& master) {
    node.configure("replicaof 127.0.0.1 " + std::to_string(master.port()));
    node.start();
  }

  testing::SentinelGroup group_{
      {.server = {.config = {"repl-backlog-size 16mb"}}, .down_after = std::chrono::hours(1)}};
};

}  // namespace

std::unique_ptr<Deployment> start_sentinel() { return std::make_unique<Sentinel>(); }

}  // namespace redgrid::chaos
