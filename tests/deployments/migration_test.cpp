#include <atomic>

#include <redgrid/collections/multimap.hpp>

#include "support.hpp"

namespace redgrid::test {
namespace {

/// Each test has a slot of its own, which it moves step by step.
class Migration : public ::testing::Test {
 protected:
  Migration() { tell_all(cluster.nodes(), {"CONFIG", "RESETSTAT"}); }
  ~Migration() override { finish(); }

  /// Only a redirection or a message can tell this client of anything.
  Client connect() {
    Config config = config_for(cluster);
    config.scan_interval = config.recheck_interval = config.heartbeat_interval = 1h;
    config.timeout = 30s;
    config.lock_watchdog_timeout = lease;
    return Client(config);
  }

  void begin() {
    cluster.begin_migration(slot, target);
    moving = true;
  }
  void finish() {
    if (std::exchange(moving, false)) cluster.finish_migration(slot);
  }
  std::int64_t told_to_try_again() {
    return errors_of(source, "TRYAGAIN") + errors_of(target, "TRYAGAIN");
  }

  testing::Cluster& cluster = shared_cluster();
  const std::string name = ::testing::UnitTest::GetInstance()->current_test_info()->name();
  const int slot = cluster.slot_of(name);
  RedisServer& source = cluster.owner(slot);
  RedisServer& target = another_master(cluster, source);
  Duration lease = 1h;
  bool moving = false;
};

TEST_F(Migration, T2_AskIsFollowedWithoutChangingTheSlotMap) {
  const RLock lock(connect(), name);
  LockGuard guard = lock.acquire();
  begin();
  ASSERT_EQ(cluster.migrate_keys(slot, 10), 1);
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(lock.is_locked());
  EXPECT_GE(errors_of(source, "ASK"), 5);
  EXPECT_TRUE(guard.unlock());
  EXPECT_FALSE(lock.is_locked());
  EXPECT_EQ(errors_of(target, "MOVED"), 0);
}

TEST_F(Migration, AMultimapKeepsItsValues) {
  const RSetMultimap<int, int> map(connect(), name);
  for (const int key : {1, 2, 3}) map.put(key, 1);
  begin();
  EXPECT_EQ(map.replace_values(1, {2, 3}).size(), 1);
  EXPECT_EQ(map.fast_remove_all({2, 2, 3}), 2);
  finish();
  EXPECT_EQ(map.size(), 2);
}

TEST_F(Migration, T2_TryAgainIsRetried) {
  const RLock lock(connect(), name);
  begin();
  auto guard = lock.async().acquire();
  ASSERT_TRUE(eventually([&] { return told_to_try_again() >= 2; }));
  finish();
  EXPECT_TRUE(guard.get().unlock());
}

TEST_F(Migration, T2_ALockIsRenewedWhereverItsKeyIs) {
  lease = 2s;
  LockGuard guard = RLock(connect(), name).acquire();
  begin();
  const auto is_renewed_on = [](RedisServer& node) {
    const auto before = calls_of(node, "pexpire");
    return eventually([&] { return calls_of(node, "pexpire") > before; });
  };
  EXPECT_TRUE(is_renewed_on(source));
  ASSERT_EQ(cluster.migrate_keys(slot, 10), 1);
  EXPECT_TRUE(is_renewed_on(target));
  finish();
  EXPECT_TRUE(guard.unlock());
}

// Here and in the next test: a script that has emptied a key of a migrating slot is denied it.
TEST_F(Migration, T2_ALockIsHandedOver) {
  const RLock lock(connect(), name);
  const std::string number = std::to_string(slot);
  const std::string target_id = target.command({"CLUSTER", "MYID"}).text();
  // Only a hold that has been brief is handed over, so this may take several tries.
  const auto handed_over = [&] {
    source.command({"CONFIG", "RESETSTAT"}).check();
    LockGuard guard = lock.acquire();
    auto next = lock.async().acquire();
    source.command({"CLUSTER", "SETSLOT", number, "MIGRATING", target_id}).check();
    EXPECT_TRUE(guard.unlock());
    const bool freed = calls_of(source, "publish") + calls_of(source, "spublish") > 0;
    source.command({"CLUSTER", "SETSLOT", number, "STABLE"}).check();
    EXPECT_TRUE(next.get().unlock());
    return !freed;
  };
  EXPECT_TRUE(eventually(handed_over, 60s));
}

TEST_F(Migration, MergedRemovalsMayEmptyAMap) {
  const Client client = connect();
  const Counts map(client, name);
  map.fast_put("only", 1);
  begin();
  Batch batch(client);
  auto first = map.in(batch).remove("only");
  auto second = map.in(batch).remove("only");
  batch.execute();
  EXPECT_EQ(first.get(), 1);
  EXPECT_EQ(second.get(), std::nullopt);
}

TEST_F(Migration, ABlockedTakeMovesWithItsQueue) {
  const RBlockingQueue<int> queue(connect(), name);
  ASSERT_TRUE(queue.empty());  // once connected, a take sends its pop behind the blocking command
  auto taken = queue.async().take();
  const auto blocks_on = [](RedisServer& node) {
    return eventually([&] { return node.info("blocked_clients") == "1"; });
  };
  ASSERT_TRUE(blocks_on(source));
  begin();
  finish();
  ASSERT_TRUE(blocks_on(target));
  ASSERT_TRUE(eventually([&] { return calls_of(target, "lpop") > 0; }));
  queue.add(7);
  ASSERT_TRUE(eventually([&] { return taken.ready(); }));
  EXPECT_EQ(taken.get(), 7);
}

TEST_F(Migration, P2_AShardedSubscriptionMovesWithItsSlot) {
  if (RedisServer::major_version() < 7) GTEST_SKIP() << "sharded channels came with Redis 7";
  const Client waiter = connect();
  std::atomic<int> heard = 0;
  std::atomic<int> gaps = 0;
  const RTopic<int> bystander(waiter, name);
  const Subscription subscription =
      bystander.subscribe([&](int) { ++heard; }, [&](const Error&) { ++gaps; });

  LockGuard guard = RLock(connect(), name).acquire();
  auto next = RLock(waiter, name).async().acquire();
  const std::string channel = "redisson_lock__channel:{" + name + '}';
  ASSERT_TRUE(eventually([&] { return listeners(source, channel, true) == 1; }));
  begin();
  finish();
  ASSERT_TRUE(eventually([&] { return listeners(target, channel, true) == 1; }));
  EXPECT_TRUE(guard.unlock());
  EXPECT_TRUE(eventually([&] { return next.ready(); }));

  bystander.publish(1);
  EXPECT_TRUE(eventually([&] { return heard == 1; }));
  EXPECT_EQ(gaps, 0) << "the connection that got the server's notice was dropped";
}

}  // namespace
}  // namespace redgrid::test
