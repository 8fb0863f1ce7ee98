#include <map>
#include <thread>

#include <redgrid/testing/proxy.hpp>

#include "host_name.hpp"
#include "support.hpp"

namespace redgrid::test {
namespace {

class Cluster : public ::testing::Test {
 protected:
  Cluster() {
    config.scan_interval = 1h;  // so that polling hides no missing reaction
    tell_all(cluster.nodes(), {"CONFIG", "RESETSTAT"});
  }

  std::int64_t redirections() {
    std::int64_t total = 0;
    for (RedisServer& node : cluster.nodes()) total += errors_of(node, "MOVED");
    return total;
  }

  testing::Cluster& cluster = shared_cluster();
  Config config = config_for(cluster);
};

TEST_F(Cluster, IsFoundFromAnyOneSeedThatAnswers) {
  const RedisServer down({.start = false});
  RedisServer frozen;
  frozen.pause();
  config.addresses = {address_of(down), address_of(frozen), config.addresses.back()};
  use_every_object(config, "seeded");
  EXPECT_EQ(redirections(), 0);
}

TEST_F(Cluster, TheWrongModeIsNamed) {
  const RedisServer lone;
  EXPECT_TRUE(cannot_connect(Config::from_url(cluster.nodes()[0].url()), Errc::invalid_config,
                             "Mode::cluster"));
  config.addresses = {address_of(lone)};
  EXPECT_TRUE(cannot_connect(config, Errc::invalid_config, "not part of a cluster"));
}

TEST_F(Cluster, ALazyClientCanBeUsedBeforeItKnowsTheLayout) {
  testing::Proxy seed(cluster.nodes()[0].port());
  const auto layout = seed.hold_reply("SLOTS");
  config.addresses = {{"127.0.0.1", seed.port()}};
  config.lazy_connect = true;
  const Client client(config);
  auto put = Counts(client, "lazy").async().put("a", 1);
  auto subscription = RTopic<int>(client, "lazy").async().subscribe([](int) {});
  ASSERT_TRUE(layout.wait());
  layout.release();
  EXPECT_EQ(put.get(), std::nullopt);
  EXPECT_TRUE(subscription.get());
}

TEST_F(Cluster, T5_SlotsMatchTheServers) {
  const Client client(config);
  for (const std::string key : {"{a", "a}b", "{}a", "x{t}y", "{}{t}", "{{t}}", "}{t}", "\xff"}) {
    client.command("SET", key, "here");
    EXPECT_EQ(cluster.owner(key).command({"GETDEL", key}).text(), "here");
  }
  EXPECT_EQ(redirections(), 0);
}

TEST_F(Cluster, T5_ANameKeepsItsKeysInOneSlotOrIsRefused) {
  use_every_object(config, "x{t}y");
  const Client client(config);
  for (const char* name : {"{a", "a}b", "{}a"}) {
    EXPECT_TRUE(fails_with(Errc::invalid_argument, "hash tag", [&] { RLock(client, name); }));
    EXPECT_EQ(RTopic<int>(client, name).publish(1), 0) << "a topic has no keys";
  }
}

TEST_F(Cluster, AMovedSlotIsLearnedFromOneRedirection) {
  const Counts map(Client(config), "moving");
  map.fast_put("n", 0);
  move_slot(cluster, "moving");
  for (int i = 1; i <= 20; ++i) EXPECT_EQ(map.add_and_get("n", 1), i);
  EXPECT_LE(redirections(), 2) << "one for each of the client's two connections at most";
}

TEST_F(Cluster, PollingFindsAMovedSlotBeforeAnyCallDoes) {
  config.scan_interval = 20ms;
  const Counts map(Client(config), "polled");
  move_slot(cluster, "polled");
  RedisServer& informant = cluster.nodes()[0];
  const auto polls = calls_of(informant, "cluster|slots");
  ASSERT_TRUE(eventually([&] { return calls_of(informant, "cluster|slots") >= polls + 2; }));
  map.fast_put("a", 1);
  EXPECT_EQ(redirections(), 0);
}

TEST_F(Cluster, ABatchIsSplitByNodeAndKeepsEachObjectsOrder) {
  const Client client(config);
  Batch batch(client);
  std::vector<Future<int>> sums;
  constexpr int maps = 30;
  for (int i = 0; i < 3 * maps; ++i) {
    sums.push_back(
        Counts(client, "split" + std::to_string(i % maps)).in(batch).add_and_get("n", 1));
  }
  batch.execute();
  for (int i = 0; auto& sum : sums) EXPECT_EQ(sum.get(), i++ / maps + 1);

  int masters_used = 0;
  for (RedisServer& node : cluster.nodes()) {
    if (node.info("role") == "master" && calls_of(node, "hincrby") > 0) ++masters_used;
  }
  EXPECT_EQ(masters_used, 3);
  EXPECT_EQ(redirections(), 0);
}

TEST_F(Cluster, CallsMergeOnEachNode) {
  const Client client(config);
  const Counts map(client, "merged");
  Batch batch(client);
  for (int i = 0; i < 100; ++i) static_cast<void>(map.in(batch).get(std::to_string(i)));
  batch.execute();
  EXPECT_EQ(calls_of(cluster.owner("merged"), "hmget"), 1);
}

TEST_F(Cluster, AnAtomicBatchAcrossSlotsIsRefusedBeforeAnyWrite) {
  const Client client(config);
  const Counts first(client, "{a}apart");
  const Counts second(client, "{b}apart");
  Batch batch(client, BatchMode::atomic);
  first.in(batch).fast_put("k", 1);
  second.in(batch).fast_put("k", 1);
  EXPECT_TRUE(fails_with(Errc::invalid_argument, "hash tag", [&] { batch.execute(); }));
  EXPECT_FALSE(first.exists());
  EXPECT_FALSE(second.exists());
}

TEST_F(Cluster, AnAtomicBatchFollowsItsSlotAsAWhole) {
  const Client client(config);
  move_slot(cluster, "{whole}");
  Batch batch(client, BatchMode::atomic);
  auto first = Counts(client, "{whole}1").in(batch).add_and_get("n", 1);
  auto second = Counts(client, "{whole}2").in(batch).add_and_get("n", 2);
  batch.execute();
  EXPECT_EQ(first.get(), 1);
  EXPECT_EQ(second.get(), 2);
}

TEST_F(Cluster, ChannelsAreShardedWhereRedissonShardsThem) {
  const bool supported = RedisServer::major_version() >= 7;
  for (const auto setting : {ShardedChannels::automatic, ShardedChannels::off}) {
    config.sharded_channels = setting;
    const bool sharded = supported && setting == ShardedChannels::automatic;
    const Client holder(config);
    const Client waiter(config);
    RedisServer& owner = cluster.owner("chan");
    const auto expect_listener = [&](const std::string& channel, bool as_sharded) {
      EXPECT_TRUE(eventually([&] { return listeners(owner, channel, as_sharded) == 1; }))
          << channel;
      EXPECT_TRUE(!supported || listeners(owner, channel, !as_sharded) == 0) << channel;
    };
    owner.command({"CONFIG", "RESETSTAT"}).check();

    LockGuard guard = RLock(holder, "chan").acquire();
    auto next = RLock(waiter, "chan").async().acquire();
    expect_listener("redisson_lock__channel:{chan}", sharded);
    guard.unlock();
    next.get().unlock();

    const RCountDownLatch latch(holder, "chan");
    latch.try_set_count(1);
    auto opened = RCountDownLatch(waiter, "chan").async().wait();
    expect_listener("redisson_countdownlatch__channel__{chan}", sharded);
    latch.count_down();
    opened.get();
    EXPECT_EQ(calls_of(owner, sharded ? "spublish" : "publish"), 4);
    EXPECT_EQ(calls_of(owner, sharded ? "publish" : "spublish"), 0);

    const Subscription subscription = RTopic<int>(waiter, "chan").subscribe([](int) {});
    expect_listener("chan", false);
  }
}

TEST_F(Cluster, ShardedChannelsCanBeDemanded) {
  config.sharded_channels = ShardedChannels::on;
  if (RedisServer::major_version() < 7) {
    EXPECT_TRUE(cannot_connect(config, Errc::invalid_config, "sharded_channels"));
    return;
  }
  RLock(Client(config), "demanded").acquire().unlock();
  EXPECT_EQ(calls_of(cluster.owner("demanded"), "spublish"), 1);
}

TEST_F(Cluster, AddressesAreMappedInTheLayoutAndInRedirections) {
  std::map<const RedisServer*, testing::Proxy> gateways;
  for (const RedisServer& node : cluster.nodes()) {
    const auto& gateway = gateways.emplace(&node, node.port()).first->second;
    config.address_map[address_of(node)] = {"127.0.0.1", gateway.port()};
  }
  const Counts map(Client(config), "mapped");
  const auto at_source = gateways.at(&cluster.owner("mapped")).count_requests("HSET");
  map.fast_put("a", 1);
  EXPECT_EQ(at_source.value(), 1);

  const auto at_target = gateways.at(&move_slot(cluster, "mapped")).count_requests("HSET");
  map.fast_put("a", 2);
  EXPECT_EQ(at_target.value(), 1);
}

TEST_F(Cluster, HostsAreMapped) {
  const HostName gateway("gateway.test");
  config.host_map["127.0.0.1"] = "gateway.test";
  Counts(Client(config), "hosted").fast_put("a", 1);
  EXPECT_GT(gateway.lookups(), 0);
}

TEST_F(Cluster, APlannedFailoverFailsNoCall) {
  config.timeout = 30s;
  const Client client(config);
  const Counts map(client, "{planned}map");
  LockGuard guard = RLock(client, "{planned}lock").acquire();
  int added = 0;
  {
    const std::jthread caller([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) EXPECT_NO_THROW(added = map.add_and_get("n", 1));
    });
    cluster.fail_over(cluster.owner("{planned}"));
  }
  EXPECT_EQ(map.add_and_get("n", 1), added + 1);
  EXPECT_TRUE(guard.unlock());
}

}  // namespace
}  // namespace redgrid::test
