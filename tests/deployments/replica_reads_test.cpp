#include <algorithm>
#include <functional>

#include "support.hpp"

namespace redgrid::test {
namespace {

/// The "replica" is a server of its own, so it lags for ever and a read shows who answered.
class ReplicaReads : public ::testing::Test {
 protected:
  static constexpr int fresh = 2;
  static constexpr int stale = 1;

  ReplicaReads() {
    master.command({"HSET", "map", "n", std::to_string(fresh)}).check();
    replica.command({"HSET", "map", "n", std::to_string(stale)}).check();
    config.mode = Mode::master_replica;
    config.addresses = {address_of(master), address_of(replica)};
    config.read_from = ReadFrom::replica;
  }

  static bool comes_to_read(const Client& client, int value) {
    return eventually([&] { return Counts(client, "map").get("n") == value; });
  }

  RedisServer master;
  RedisServer replica;
  Config config;
};

TEST_F(ReplicaReads, AreOffByDefault) {
  config.read_from = Config().read_from;
  const Counts map(Client(config), "map");
  for (int i = 0; i < 100; ++i) ASSERT_EQ(map.get("n"), fresh);
  EXPECT_EQ(replica.info("connected_clients"), "1") << "only this test's";
}

TEST_F(ReplicaReads, AnyTakesTurns) {
  config.read_from = ReadFrom::any;
  const Client client(config);
  EXPECT_TRUE(comes_to_read(client, stale));
  EXPECT_TRUE(comes_to_read(client, fresh));
  EXPECT_TRUE(comes_to_read(client, stale));
}

TEST_F(ReplicaReads, T6_AReadThatDecidesSomethingGoesToTheMaster) {
  const Client client(config);
  ASSERT_TRUE(comes_to_read(client, stale));
  const Counts map(client, "map");
  EXPECT_EQ(map.merge("n", 10, std::plus()), fresh + 10);
  EXPECT_EQ(map.async().merge("n", 10, std::plus()).get(), fresh + 20);

  Batch batch(client);
  map.in(batch).fast_put("n", 5);
  auto read_back = map.in(batch).get("n");
  batch.execute();
  EXPECT_EQ(read_back.get(), 5);

  const RLock lock(client, "lock");
  const LockGuard guard = lock.acquire();
  EXPECT_TRUE(lock.is_locked());

  const RCountDownLatch latch(client, "latch");
  latch.try_set_count(1);
  EXPECT_EQ(latch.get_count(), 1);
  EXPECT_FALSE(latch.wait_for(0s));

  const RBlockingQueue<int> queue(client, "queue");
  queue.add(1);
  EXPECT_EQ(queue.poll(1s), 1);

  const RRateLimiter limiter(client, "limiter", Rate(5, 1h));
  EXPECT_TRUE(limiter.try_acquire());
  EXPECT_EQ(limiter.available_permits(), 4);
  EXPECT_EQ(map.get("n"), stale);
}

TEST_F(ReplicaReads, FallBackWhileTheReplicaIsDown) {
  const Client client(config);
  ASSERT_TRUE(comes_to_read(client, stale));
  replica.command({"SAVE"}).check();
  replica.pause();
  auto under_way = Counts(client, "map").async().get("n");
  replica.kill();
  EXPECT_EQ(under_way.get(), fresh);
  EXPECT_EQ(Counts(client, "map").get("n"), fresh);
  EXPECT_EQ(Counts(Client(config), "map").get("n"), fresh);

  replica.start();
  EXPECT_TRUE(comes_to_read(client, stale));
}

TEST_F(ReplicaReads, FallBackOnceTheReplicaIsFoundFrozen) {
  config.timeout = 500ms;
  const Client client(config);
  ASSERT_TRUE(comes_to_read(client, stale));
  replica.pause();
  const Counts map(client, "map");
  // A lone blocking caller, whose timeouts the shared connection does not see.
  ASSERT_TRUE(eventually([&] { return !errc_of([&] { return map.get("n"); }); }));
  EXPECT_EQ(map.get("n"), fresh);
}

TEST_F(ReplicaReads, FallBackWhenTheReplicaRefusesToServe) {
  const Client client(config);
  ASSERT_TRUE(comes_to_read(client, stale));
  const RedisServer down({.start = false});
  replica.command({"CONFIG", "SET", "replica-serve-stale-data", "no"}).check();
  replica.command({"REPLICAOF", "127.0.0.1", std::to_string(down.port())}).check();
  EXPECT_EQ(Counts(client, "map").get("n"), fresh);
  EXPECT_GT(errors_of(replica, "MASTERDOWN"), 0);
}

void expect_reads_from_replicas(Config config, std::vector<RedisServer>& nodes) {
  config.read_from = ReadFrom::replica;
  const Counts map(Client(config), "read-on-replica");
  map.fast_put("n", 1);
  tell_all(nodes, {"CONFIG", "RESETSTAT"});
  EXPECT_TRUE(eventually([&] {
    return map.get("n") == 1 && std::ranges::any_of(nodes, [](RedisServer& node) {
             return node.info("role") == "slave" && calls_of(node, "hmget") > 0;
           });
  }));
}

TEST(DiscoveredReplicas, ServeReads) {
  expect_reads_from_replicas(config_for(shared_cluster()), shared_cluster().nodes());
  testing::SentinelGroup group({.down_after = 30s});
  expect_reads_from_replicas(config_for(group), group.nodes());
  testing::ReplicaSet servers;
  expect_reads_from_replicas(config_for(servers, Mode::replicated), servers.nodes());
}

}  // namespace
}  // namespace redgrid::test
