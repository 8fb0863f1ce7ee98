#include <atomic>
#include <thread>
#include <utility>

#include "host_name.hpp"
#include "support.hpp"

namespace redgrid::test {
namespace {

void promote(RedisServer& server) { server.command({"REPLICAOF", "NO", "ONE"}).check(); }

void demote(RedisServer& server, const RedisServer& master) {
  server.command({"REPLICAOF", "127.0.0.1", std::to_string(master.port())}).check();
}

bool has(RedisServer& server, const std::string& key) {
  return server.command({"EXISTS", key}).integer() == 1;
}

TEST(MasterReplica, TheFirstAddressIsTheMasterForGood) {
  testing::ReplicaSet servers;
  Config config = config_for(servers, Mode::master_replica);
  use_every_object(config, "fixed");

  const Counts map(Client(config), "map");
  promote(servers.replica());
  demote(servers.master(), servers.replica());
  ASSERT_TRUE(eventually([&] { return servers.master().info("master_link_status") == "up"; }));
  EXPECT_NE(errc_of([&] { map.with_timeout(200ms).fast_put("a", 1); }), std::nullopt);
  EXPECT_FALSE(has(servers.replica(), "map"));
}

class Replicated : public ::testing::Test {
 protected:
  Replicated() {
    std::swap(config.addresses[0], config.addresses[1]);
    config.scan_interval = 20ms;
  }

  testing::ReplicaSet servers;
  Config config = config_for(servers, Mode::replicated);
};

TEST_F(Replicated, TheMasterIsFoundAmongServersThatAreDownFrozenOrListedTwice) {
  const RedisServer down({.start = false});
  RedisServer frozen;
  frozen.pause();
  config.addresses.insert(config.addresses.begin(),
                          {address_of(down), address_of(frozen), address_of(servers.master())});
  config.connect_timeout = 1h;
  use_every_object(config, "found");
}

TEST_F(Replicated, ALockIsRenewedOnTheNewMaster) {
  config.lock_watchdog_timeout = 3s;
  LockGuard guard = RLock(Client(config), "lock").acquire();
  servers.master().kill();
  promote(servers.replica());
  EXPECT_TRUE(eventually([&] { return calls_of(servers.replica(), "pttl") >= 2; }));
  EXPECT_TRUE(guard.unlock());
}

TEST_F(Replicated, AFrozenMasterIsReplaced) {
  config.timeout = 1s;
  config.connect_timeout = 1h;
  const Counts map(Client(config), "map");
  servers.master().pause();
  promote(servers.replica());
  EXPECT_TRUE(eventually([&] { return map.async().put("a", 1).result().has_value(); }, 30s));
  EXPECT_TRUE(has(servers.replica(), "map"));
}

TEST_F(Replicated, TheMasterInUseIsKeptWhileAnotherClaimsTheRole) {
  const Counts map(Client(config), "map");
  promote(servers.replica());
  const auto polls = calls_of(servers.replica(), "hello");
  ASSERT_TRUE(eventually([&] { return calls_of(servers.replica(), "hello") >= polls + 3; }));
  map.fast_put("a", 1);
  EXPECT_TRUE(has(servers.master(), "map"));
  EXPECT_TRUE(cannot_connect(config, Errc::unreachable, "several"));

  demote(servers.master(), servers.replica());
  map.fast_put("a", 2);
  EXPECT_TRUE(has(servers.replica(), "map"));
}

class MovingName : public ::testing::Test {
 protected:
  MovingName() {
    name.point_at(first.port());
    config.addresses = {name.address()};
    config.dns_interval = 20ms;
  }

  RedisServer first;
  RedisServer second;
  const HostName name{"primary.test"};
  Config config;
};

TEST_F(MovingName, EveryConnectionFollowsItWithoutAnError) {
  config.heartbeat_interval = 1h;
  const Client client(config);
  const Subscription subscription =
      RTopic<int>(client, "topic").subscribe([](int) {}, [](const Error&) {});
  const RBlockingQueue<int> queue(client, "queue");
  auto taken = queue.async().take();
  {
    // Slow calls keep the lone caller's own connection busy nearly all the time.
    const std::jthread caller([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) EXPECT_NO_THROW(client.command("DEBUG", "SLEEP", "0.002"));
    });
    ASSERT_TRUE(eventually([&] { return calls_of(first, "debug") >= 20; }));
    name.point_at(second.port());
    EXPECT_TRUE(eventually([&] { return first.info("connected_clients") == "1"; }));
  }
  EXPECT_TRUE(eventually([&] { return listeners(second, "topic") == 1; }));
  queue.add(1);
  ASSERT_FALSE(has(first, "queue"));
  EXPECT_EQ(taken.get(), 1);
}

TEST_F(MovingName, AThreadThatIsBlockedInATakeFollowsIt) {
  config.heartbeat_interval = 1h;
  const Client client(config);
  const RBlockingQueue<int> queue(client, "queue");
  std::atomic<int> sum = 0;
  const std::jthread consumer([&] {
    while (!errc_of([&] { return sum += queue.take(); })) {
    }
  });
  const auto hand_over = [&](RedisServer& server) {
    const int before = sum;
    return eventually([&] { return server.info("blocked_clients") == "1"; }) &&
           server.command({"RPUSH", "queue", "1"}).integer() == 1 &&
           eventually([&] { return sum > before; });
  };
  // After a few takes the thread waits on a connection of its own.
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(hand_over(first));
  name.point_at(second.port());
  EXPECT_TRUE(hand_over(second));
  client.shutdown();
}

TEST_F(MovingName, AFailedLookupChangesNothing) {
  const Counts map(Client(config), "map");
  name.fail();
  const std::size_t lookups = name.lookups();
  ASSERT_TRUE(eventually([&] { return name.lookups() >= lookups + 3; }));
  EXPECT_EQ(map.add_and_get("n", 1), 1);
}

TEST_F(MovingName, ReadOnlyHasItLookedUpAtOnce) {
  config.dns_interval = Duration::forever();
  const Counts map(Client(config), "map");
  demote(first, second);
  name.point_at(second.port());
  EXPECT_EQ(map.add_and_get("n", 1), 1);
  EXPECT_TRUE(has(second, "map"));
}

}  // namespace
}  // namespace redgrid::test
