#include <chrono>
#include <set>

#include <redgrid/testing/cluster.hpp>

#include "chaos/nemesis/deployment.hpp"
#include "chaos/nemesis/failover_witness.hpp"

namespace redgrid::chaos {
namespace {

class Cluster final : public Deployment {
 public:
  std::vector<RedisServer>& nodes() override { return cluster_.nodes(); }
  RedisServer& master_of(const std::string& object) override { return cluster_.owner(object); }
  void settle() override {
    await_replicas(nodes(), 3);
    cluster_.wait_until_settled();
  }

 private:
  std::vector<Fault> own_faults() override {
    return {{"master killed, failover", [this](Occasion& now) { return kill_master(now); }},
            {"planned failover", [this](Occasion& now) { return swap_roles(now); }},
            {"replica killed", [this](Occasion& now) { return kill_replica(now); }},
            {"slots moved", [this](Occasion& now) { return move_slots(now); }}};
  }

  RedisServer& any_master(Occasion& occasion) {
    return master_of(occasion.dice.pick(occasion.objects));
  }

  bool kill_master(Occasion& occasion) {
    RedisServer& master = any_master(occasion);
    RedisServer& replica = cluster_.replica_of(master);
    FailoverWitness witness(master, {&replica});
    witness.freeze();
    master.kill();
    occasion.linger();
    replica.command({"CLUSTER", "FAILOVER", "TAKEOVER"}).check();
    witness.testify(replica, occasion.history);
    cluster_.wait_until_settled();
    master.start();
    return true;
  }

  /// The steps of `CLUSTER FAILOVER`, which itself would give up on a stalled machine.
  bool swap_roles(Occasion& occasion) {
    RedisServer& master = any_master(occasion);
    RedisServer& replica = cluster_.replica_of(master);
    master.command({"CLIENT", "PAUSE", "600000", "WRITE"}).check();
    await_replicas(nodes(), 3);
    replica.command({"CLUSTER", "FAILOVER", "TAKEOVER"}).check();
    await("a master to step down", [&] { return !is_master(master); });
    master.command({"CLIENT", "UNPAUSE"}).check();
    return true;
  }

  bool kill_replica(Occasion& occasion) {
    RedisServer& replica = cluster_.replica_of(any_master(occasion));
    replica.kill();
    occasion.linger();
    replica.start();
    return true;
  }

  /// Leaves the slots of several objects half moved for a while.
  bool move_slots(Occasion& occasion) {
    std::vector<RedisServer*> masters = servers();
    std::erase_if(masters, [](RedisServer* node) { return !is_master(*node); });
    std::set<int> slots;
    for (int i = 0; i < 8; ++i)
      slots.insert(cluster_.slot_of(occasion.dice.pick(occasion.objects)));

    for (const int slot : slots) {
      std::vector<RedisServer*> others = masters;
      std::erase(others, &cluster_.owner(slot));
      cluster_.begin_migration(slot, *occasion.dice.pick(others));
      cluster_.migrate_keys(slot, 1);
    }
    occasion.linger();
    for (const int slot : slots) cluster_.finish_migration(slot);
    return true;
  }

  testing::Cluster cluster_{
      {.replicas = true,
       .server = {.config = {"cluster-replica-no-failover yes", "repl-backlog-size 16mb"}},
       .node_timeout = std::chrono::minutes(1)}};
};

}  // namespace

std::unique_ptr<Deployment> start_cluster() { return std::make_unique<Cluster>(); }

}  // namespace redgrid::chaos
