#include <atomic>
#include <memory>

#include <redgrid/testing/proxy.hpp>

#include "support.hpp"

namespace redgrid::test {
namespace {

/// The servers and the Sentinels have different passwords. Only a test fails them over.
class Sentinel : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    group = std::make_unique<testing::SentinelGroup>(
        testing::SentinelOptions{.server = {.config = {"requirepass data"}},
                                 .sentinel = {.config = {"requirepass watch"}},
                                 .down_after = 30s});
  }
  static void TearDownTestSuite() { group.reset(); }

  Sentinel() {
    config.password = "data";
    config.sentinel.password = "watch";
    config.scan_interval = 1h;
    config.timeout = 30s;
  }

  /// Settings with which no Sentinel's event arrives.
  [[nodiscard]] Config deaf() const {
    tell_all(group->sentinels(), {"ACL", "SETUSER", "deaf", "on", ">watch", "+sentinel"});
    Config changed = config;
    changed.sentinel.username = "deaf";
    return changed;
  }

  static inline std::unique_ptr<testing::SentinelGroup> group;
  Config config = config_for(*group);
};

TEST_F(Sentinel, EachKindOfServerGetsOnlyItsOwnLogin) {
  use_every_object(config, "logins");
  config.sentinel.password = "data";
  EXPECT_TRUE(cannot_connect(config, Errc::auth_failed, "refused the login"));
  config.sentinel.password = {};
  config.password = "watch";
  EXPECT_TRUE(cannot_connect(config, Errc::auth_failed, "needs a password"));
}

TEST_F(Sentinel, TheDatabaseIsSelectedOnlyOnTheServers) {
  config.database = 3;
  Counts(Client(config), "elsewhere").fast_put("a", 1);
  EXPECT_TRUE(group->master().info("db3").starts_with("keys=1,"));
}

TEST_F(Sentinel, MistakesAreNamed) {
  config.sentinel.master_name = "other";
  EXPECT_TRUE(cannot_connect(config, Errc::invalid_config, "no master called"));
  config.addresses = {address_of(group->master())};
  config.sentinel.password = "data";
  EXPECT_TRUE(cannot_connect(config, Errc::invalid_config, "not a Sentinel"));
}

TEST_F(Sentinel, TheMastersAddressIsMapped) {
  testing::Proxy gateway(group->master().port());
  config.address_map[address_of(group->master())] = {"127.0.0.1", gateway.port()};
  const auto writes = gateway.count_requests("HSET");
  Counts(Client(config), "mapped").fast_put("a", 1);
  EXPECT_EQ(writes.value(), 1);
}

TEST_F(Sentinel, PollingKeepsItsConnections) {
  std::atomic<int> connections = 0;
  config.sentinel.credentials = [&](const Address&) {
    ++connections;
    return Credentials{"", "watch"};
  };
  testing::Proxy first(group->sentinels()[0].port());
  const auto polls = first.count_requests("GET-MASTER-ADDR-BY-NAME");
  config.addresses[0].port = first.port();
  config.scan_interval = 10ms;
  const Client client(config);
  ASSERT_TRUE(eventually([&] { return polls.value() >= 20; }));
  EXPECT_EQ(connections, 2) << "one for questions and one for events";
}

TEST_F(Sentinel, T1_TheRoleIsCheckedOnConnect) {
  for (RedisServer& node : group->nodes()) {
    if (&node != &group->master())
      config.address_map[address_of(group->master())] = address_of(node);
  }
  EXPECT_TRUE(cannot_connect(config, Errc::unreachable, "no longer the master"));
}

TEST_F(Sentinel, T1_ADemotedMasterIsLeftOnAnEventOnAPollOrOnReadOnly) {
  const auto listen = [](const Config& settings, const char* name) {
    return RTopic<int>(Client(settings), name).subscribe([](int) {}, [](const Error&) {});
  };
  const Subscription by_event = listen(config, "by-event");
  Config polling = deaf();
  polling.scan_interval = 50ms;
  const Subscription by_poll = listen(polling, "by-poll");

  // This one's only Sentinel goes down, so it must have learned of the others.
  testing::Proxy seed(group->sentinels()[0].port());
  polling.addresses = {{"127.0.0.1", seed.port()}};
  const Subscription by_discovery = listen(polling, "by-discovery");
  seed.refuse_connections();
  seed.close_connections();

  const Counts map(Client(deaf()), "demoted");
  const RLock lock(Client(deaf()), "demoted-lock");
  RedisServer& demoted = group->master();
  RedisServer& promoted = group->fail_over();
  for (const char* channel : {"by-event", "by-poll", "by-discovery"}) {
    EXPECT_TRUE(eventually([&] { return listeners(promoted, channel) == 1; })) << channel;
  }
  EXPECT_EQ(map.add_and_get("n", 1), 1);
  EXPECT_GT(errors_of(demoted, "READONLY"), 0);
  ASSERT_TRUE(eventually([&] { return demoted.info("master_link_status") == "up"; }, 30s));
  const LockGuard guard = lock.acquire();
  EXPECT_EQ(promoted.command({"EXISTS", "demoted", "demoted-lock"}).integer(), 2);
}

TEST(SentinelLogins, F3_PasswordsAreFetchedAnewAfterAFailover) {
  testing::SentinelGroup group({.down_after = 30s});
  Config config = config_for(group);
  config.timeout = 30s;
  std::atomic<int> version = 1;
  const auto set_passwords = [&] {
    const std::string number = std::to_string(version);
    tell_all(group.nodes(),
             {"ACL", "SETUSER", "app", "on", "resetpass", ">data" + number, "~*", "&*", "+@all"});
    tell_all(group.sentinels(),
             {"ACL", "SETUSER", "app", "on", "resetpass", ">watch" + number, "&*", "+@all"});
  };
  const auto source = [&](const std::string& stem) {
    return [&, stem](const Address&) { return Credentials{"app", stem + std::to_string(version)}; };
  };
  set_passwords();
  config.credentials = source("data");
  config.sentinel.credentials = source("watch");
  const Client client(config);
  const RBlockingQueue<int> queue(client, "rotated");
  auto taken = queue.async().take();
  ASSERT_TRUE(eventually([&] { return group.master().info("blocked_clients") == "1"; }));

  ++version;
  set_passwords();
  tell_all(group.sentinels(), {"CLIENT", "KILL", "USER", "app"});
  group.fail_over();
  queue.add(1);
  EXPECT_EQ(taken.get(), 1);
}

// Two Sentinels that cannot hear each other name different masters.
TEST(SentinelsApart, OneThatMissedAFailoverIsBelievedOnlyAsALastResort) {
  RedisServer old_master;
  RedisServer new_master;
  const auto watching = [](const RedisServer& master, const std::string& epoch) {
    return RedisServer(
        {.config = {"sentinel monitor m 127.0.0.1 " + std::to_string(master.port()) + " 2",
                    "sentinel config-epoch m " + epoch},
         .mode = testing::ServerMode::sentinel});
  };
  RedisServer informed = watching(new_master, "2");
  const RedisServer behind = watching(old_master, "1");
  testing::Proxy to_behind(behind.port());
  const auto polls = to_behind.count_requests("GET-MASTER-ADDR-BY-NAME");

  Config config;
  config.mode = Mode::sentinel;
  config.sentinel.master_name = "m";
  config.addresses = {address_of(informed), {"127.0.0.1", to_behind.port()}};
  config.scan_interval = 10ms;
  const Counts map(Client(config), "map");
  informed.kill();
  ASSERT_TRUE(eventually([&] { return polls.value() >= 3; }));
  map.fast_put("a", 1);
  EXPECT_EQ(new_master.command({"EXISTS", "map"}).integer(), 1);

  // As when a whole deployment is built again.
  new_master.kill();
  EXPECT_TRUE(eventually([&] { return map.async().put("a", 2).result().has_value(); }));
  EXPECT_EQ(old_master.command({"EXISTS", "map"}).integer(), 1);
}

}  // namespace
}  // namespace redgrid::test
