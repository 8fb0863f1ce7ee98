#include <redgrid/testing/proxy.hpp>

#include "support.hpp"

namespace redgrid::test {
namespace {

const std::string no_role = "user app on nopass ~* &* +@all -@dangerous";

class ReplicaAcks : public ::testing::Test {
 protected:
  explicit ReplicaAcks(std::size_t replicas = 1) : servers(replicas, {.config = {no_role}}) {
    config.replica_ack_timeout = 100ms;
    config.timeout = 30s;
  }

  /// Takes the lock, however long healthy replicas need on a busy machine.
  static LockGuard acquire(const RLock& lock) {
    std::optional<LockGuard> guard;
    EXPECT_TRUE(eventually([&] { return !errc_of([&] { guard = lock.try_acquire(); }); }));
    return std::move(guard).value();
  }

  void expect_refused_and_undone(const RLock& lock) {
    EXPECT_TRUE(fails_with(Errc::not_replicated, "replica_acks", [&] { lock.lock(); }));
    EXPECT_EQ(lock.get_hold_count(), 0);
    EXPECT_FALSE(lock.is_locked());
  }

  /// For a client with a long `replica_ack_timeout`.
  void expect_to_wait_for_the_replica(const RLock& lock) {
    EXPECT_TRUE(lock.acquire().unlock());
    servers.replica().pause();
    auto guard = lock.async().acquire();
    EXPECT_TRUE(eventually([&] { return master.info("blocked_clients") == "1"; }));
    EXPECT_FALSE(guard.ready());
    servers.replica().resume();
    EXPECT_TRUE(guard.get().unlock());
  }

  void kill_replica() {
    servers.replica().kill();
    ASSERT_TRUE(eventually([&] { return master.info("connected_slaves") == "0"; }));
  }

  testing::ReplicaSet servers;
  RedisServer& master = servers.master();
  Config config = Config::from_url(master.url());
};

TEST_F(ReplicaAcks, ByDefaultAGrantIsOnAReplicaWhenItCounts) {
  const RLock lock(Client(config), "lock");
  for (int i = 0; i < 20; ++i) {
    LockGuard guard = acquire(lock);
    const auto owner = [](RedisServer& node) { return node.command({"HKEYS", "lock"}).texts(); };
    EXPECT_EQ(owner(servers.replica()), owner(master));
    guard.unlock();
  }
  EXPECT_GE(calls_of(master, "wait"), 20);
}

TEST_F(ReplicaAcks, L6_AGrantThatTheReplicaLacksIsUndone) {
  config = config_for(servers, Mode::replicated);
  config.replica_ack_timeout = 100ms;
  const RLock used(Client(config), "used");
  acquire(used).unlock();
  servers.replica().pause();
  expect_refused_and_undone(used);
  const RLock lock(Client(config), "lock");
  expect_refused_and_undone(lock);

  master.kill();
  servers.replica().resume();
  ASSERT_TRUE(eventually([&] { return servers.replica().info("master_link_status") == "down"; }));
  servers.replica().command({"REPLICAOF", "NO", "ONE"}).check();
  EXPECT_TRUE(lock.try_acquire());
}

// What is not guaranteed: a master that has lost its replicas grants alone.
TEST_F(ReplicaAcks, L6_AHoldThatAFailoverLosesIsReportedLost) {
  config = config_for(servers, Mode::replicated);
  config.lock_watchdog_timeout = 1500ms;
  const RLock lock(Client(config), "lock");
  servers.replica().command({"REPLICAOF", "NO", "ONE"}).check();
  ASSERT_TRUE(eventually([&] { return master.info("connected_slaves") == "0"; }));
  const LockGuard guard = lock.acquire();
  master.kill();
  EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
}

TEST_F(ReplicaAcks, AHandOverNeedsThemToo) {
  testing::Proxy proxy(master.port());
  config.addresses[0].port = proxy.port();
  const RLock lock(Client(config), "lock");
  const auto hand_overs = proxy.count_requests("\r\npass\r\n");
  // Only a hold that has been brief is handed over, so this may take several tries.
  const auto handed_over = [&] {
    servers.replica().resume();
    LockGuard guard = acquire(lock);
    auto next = lock.async().try_acquire(100ms);
    servers.replica().pause();
    EXPECT_TRUE(guard.unlock());
    const auto outcome = next.result();
    EXPECT_FALSE(outcome && outcome->has_value());
    EXPECT_FALSE(lock.is_locked());
    return hand_overs.value() > 0;
  };
  EXPECT_TRUE(eventually(handed_over, 60s));
}

TEST_F(ReplicaAcks, ARenewalNeedsThemToo) {
  config.lock_watchdog_timeout = 1s;
  const LockGuard guard = acquire(RLock(Client(config), "lock"));
  servers.replica().pause();
  const auto renewals = calls_of(master, "pexpire");
  EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
  EXPECT_GT(calls_of(master, "pexpire"), renewals) << "the master alone did renew it";
}

TEST_F(ReplicaAcks, ALongerLeaseNeedsThemToo) {
  const RLock lock(Client(config), "lock");
  ASSERT_TRUE(eventually([&] { return !errc_of([&] { lock.lock(Lease{1min}); }); }));
  servers.replica().pause();
  EXPECT_EQ(errc_of([&] { lock.lock(Lease{2h}); }), Errc::not_replicated);
  // The master has a longer lease already, but not from this new connection.
  master.command({"CLIENT", "KILL", "USER", "default"}).check();
  EXPECT_EQ(errc_of([&] { lock.lock(Lease{1h}); }), Errc::not_replicated);
  EXPECT_EQ(lock.get_hold_count(), 1);
  EXPECT_TRUE(lock.unlock());
}

TEST_F(ReplicaAcks, WaitingForThemHoldsUpNoOtherCall) {
  config.replica_ack_timeout = 1min;
  const Client client(config);
  servers.replica().pause();
  auto guard = RLock(client, "lock").async().acquire();
  ASSERT_TRUE(eventually([&] { return master.info("blocked_clients") == "1"; }));
  EXPECT_EQ(Counts(client, "map").async().add_and_get("n", 1).get(), 1);
  EXPECT_FALSE(guard.ready());

  // A WAIT on a new connection would cover nothing, unless the write is made again.
  master.command({"CLIENT", "KILL", "USER", "default"}).check();
  ASSERT_TRUE(eventually([&] { return master.info("blocked_clients") == "1" || guard.ready(); }));
  EXPECT_FALSE(guard.ready());
  servers.replica().resume();
  EXPECT_TRUE(guard.get().unlock());
}

TEST_F(ReplicaAcks, ZeroNeverWaits) {
  config.replica_acks = 0;
  servers.replica().pause();
  master.command({"CONFIG", "RESETSTAT"}).check();
  EXPECT_TRUE(RLock(Client(config), "lock").acquire().unlock());
  EXPECT_EQ(calls_of(master, "wait") + calls_of(master, "role"), 0);
}

TEST_F(ReplicaAcks, TheDefaultFollowsReplicasThatGoAndCome) {
  const RLock lock(Client(config), "lock");
  acquire(lock).unlock();
  kill_replica();
  EXPECT_TRUE(lock.acquire().unlock());

  servers.replica().start();
  servers.wait_until_in_sync();
  servers.replica().pause();
  EXPECT_TRUE(eventually([&] { return errc_of([&] { lock.acquire().unlock(); }).has_value(); }));
  expect_refused_and_undone(lock);
}

TEST_F(ReplicaAcks, ANumberThatIsSetIsNeededEvenWithoutReplicas) {
  config.replica_acks = 1;
  kill_replica();
  expect_refused_and_undone(RLock(Client(config), "lock"));
}

TEST_F(ReplicaAcks, ADeniedWaitIsNamed) {
  master.command({"ACL", "SETUSER", "default", "-wait"}).check();
  const RLock lock(Client(config), "lock");
  EXPECT_TRUE(fails_with(Errc::not_replicated, "allow WAIT", [&] { lock.lock(); }));
  EXPECT_FALSE(lock.is_locked());
}

class TwoReplicas : public ReplicaAcks {
 protected:
  TwoReplicas() : ReplicaAcks(2) {}
};

TEST_F(TwoReplicas, OneIsEnoughUnlessMoreAreAskedFor) {
  const RLock modest(Client(config), "lock");
  config.replica_acks = 2;
  const RLock strict(Client(config), "lock");
  acquire(strict).unlock();
  servers.replica(1).pause();
  acquire(modest).unlock();
  expect_refused_and_undone(strict);
}

class HiddenRole : public ReplicaAcks {
 protected:
  RLock lock_in(Mode mode) {
    config.mode = mode;
    if (mode != Mode::single) config.addresses = config_for(servers, mode).addresses;
    config.username = "app";
    return {Client(config), "lock"};
  }
};

TEST_F(HiddenRole, TheTopologyIsAsked) {
  servers.replica().pause();
  expect_refused_and_undone(lock_in(Mode::master_replica));
}

TEST_F(HiddenRole, AReplicaThatTheTopologyDropsIsNotWaitedFor) {
  config.scan_interval = 20ms;
  const RLock lock = lock_in(Mode::replicated);
  acquire(lock).unlock();
  kill_replica();
  EXPECT_TRUE(acquire(lock).unlock());
}

TEST_F(HiddenRole, AProbeFindsTheReplica) {
  config.replica_ack_timeout = 1min;
  expect_to_wait_for_the_replica(lock_in(Mode::single));
}

TEST_F(HiddenRole, AProbeFindsEvenAFrozenReplica) {
  if (RedisServer::major_version() < 8) GTEST_SKIP() << "here WAIT counts only those that answer";
  servers.replica().pause();
  expect_refused_and_undone(lock_in(Mode::single));
}

TEST_F(HiddenRole, WithoutReplicasOneProbeServesManyGrants) {
  kill_replica();
  master.command({"CONFIG", "RESETSTAT"}).check();
  const RLock lock = lock_in(Mode::single);
  for (int i = 0; i < 10; ++i) EXPECT_TRUE(lock.acquire().unlock());
  EXPECT_EQ(calls_of(master, "wait"), 1);
}

TEST_F(HiddenRole, ASentinelThatHidesTheReplicasDoesNotMeanNone) {
  const RedisServer sentinel(
      {.config = {"sentinel monitor m 127.0.0.1 " + std::to_string(master.port()) + " 2",
                  "user terse on nopass +sentinel|get-master-addr-by-name"},
       .mode = testing::ServerMode::sentinel});
  config.mode = Mode::sentinel;
  config.addresses = {address_of(sentinel)};
  config.sentinel = {.master_name = "m", .username = "terse"};
  config.username = "app";
  config.replica_ack_timeout = 1min;
  expect_to_wait_for_the_replica(RLock(Client(config), "lock"));
}

TEST(ClusterReplicaAcks, EachMasterWaitsForItsOwnReplica) {
  testing::Cluster& cluster = shared_cluster();
  const Client client(config_for(cluster));
  ASSERT_NE(&cluster.owner("{a}"), &cluster.owner("{b}"));
  RedisServer& replica = cluster.replica_of(cluster.owner("{a}"));
  replica.pause();
  auto refused = RLock(client, "{a}acked").async().acquire();
  EXPECT_TRUE(RLock(client, "{b}acked").acquire().unlock());
  EXPECT_EQ(errc_of([&] { return refused.get(); }), Errc::not_replicated);
  replica.resume();
}

}  // namespace
}  // namespace redgrid::test
