#include <string>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/services/leader_elector.hpp>
#include <redgrid/transactions/transaction.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

class Demotion : public FaultTest {
 protected:
  /// Runs `action(client)`, whose first write finds that the server has become a replica.
  bool outlasts_demotion(auto action) {
    config.timeout = ample;
    const Client client = connect();
    const testing::RedisServer absent_master({.start = false});
    server.command({"REPLICAOF", "127.0.0.1", std::to_string(absent_master.port())});
    server.command({"CONFIG", "RESETSTAT"});
    auto outcome = in_background([&] { return action(client); });
    EXPECT_TRUE(eventually([&] { return server.info("total_error_replies") != "0"; }));
    server.command({"REPLICAOF", "NO", "ONE"});
    return outcome.get();
  }
};

TEST_F(Demotion, T1_ALockStepThatAReplicaRefusesIsSentAgain) {
  EXPECT_TRUE(outlasts_demotion(
      [](const Client& client) { return RLock(client, "lock").acquire().unlock(); }));
}

TEST_F(Demotion, T1_AnElectionStepThatAReplicaRefusesIsSentAgain) {
  EXPECT_TRUE(outlasts_demotion(
      [](const Client& client) { return LeaderElector(client).run_if_leader("job", [] {}); }));
}

TEST_F(Demotion, T1_ATransactionStepThatAReplicaRefusesIsSentAgain) {
  EXPECT_TRUE(outlasts_demotion([](const Client& client) {
    const RMap<int, int> map(client, "map");
    Transaction transaction(client);
    map.in(transaction).put(1, 2);
    transaction.commit();
    return map.get(1) == 2;
  }));
}

}  // namespace
}  // namespace redgrid::test
