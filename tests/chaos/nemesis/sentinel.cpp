#include <algorithm>
#include <chrono>

#include <redgrid/testing/sentinel_group.hpp>

#include "chaos/nemesis/deployment.hpp"
#include "chaos/nemesis/failover_witness.hpp"

namespace redgrid::chaos {
namespace {

constexpr const char* master_name = testing::SentinelGroup::master_name;

class Sentinel final : public Deployment {
 public:
  Sentinel() {
    for (RedisServer& sentinel : group_.sentinels()) {
      sentinel.command({"SENTINEL", "SET", master_name, "failover-timeout", "600000"}).check();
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
    group_.master();
    await_replicas(nodes(), 1);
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
    master.command({"REPLICAOF", "127.0.0.1", std::to_string(promoted.port())}).check();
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
    await("a Sentinel to begin a failover", [&] {
      return !sentinel.command({"SENTINEL", "FAILOVER", master_name}).is_error();
    });
    int port = 0;
    await("a Sentinel to name a new master", [&] {
      port = std::stoi(
          sentinel.command({"SENTINEL", "GET-MASTER-ADDR-BY-NAME", master_name})[1].text());
      return port != old_master.port();
    });
    return *std::ranges::find(nodes(), port, &RedisServer::port);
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
