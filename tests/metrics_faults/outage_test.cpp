#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/events.hpp>
#include <redgrid/health.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/metrics.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/values/atomic.hpp>

#include "support/collector.hpp"
#include "support/deployment.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Type = ConnectionEvent::Type;

Config quiet(Config config) {
  config.log_sink = nullptr;
  return config;
}

class Outage : public ::testing::Test {
 protected:
  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  Config config = quiet(Config::from_url(proxy.url()));
};

TEST_F(Outage, ItIsToldOnceAndEndsInAReconnect) {
  const Client client(config);
  const Collector<ConnectionEvent> seen;
  const Subscription listening = observe_connections(client, seen.adder());
  proxy.refuse_connections();
  proxy.close_connections();
  ASSERT_EQ(seen.first(2).size(), 2U);
  EXPECT_FALSE(metrics(client).servers.at(0).connected);
  EXPECT_TRUE(mentions(check_health(client, 200ms).problems.at(0), proxy.address()));
  EXPECT_EQ(metrics(client).reconnects, 0U);

  proxy.heal();
  const std::vector<ConnectionEvent> events = seen.first(3);
  ASSERT_EQ(events.size(), 3U);
  EXPECT_EQ(events[0].type, Type::connected);
  EXPECT_EQ(events[1].type, Type::disconnected);
  EXPECT_EQ(events[1].server, proxy.address());
  EXPECT_TRUE(mentions(events[1].detail, "lost the connection"));
  EXPECT_EQ(events[2].type, Type::connected);
  EXPECT_TRUE(check_health(client, 20s).ok());
  EXPECT_TRUE(metrics(client).servers.at(0).connected);
  EXPECT_EQ(metrics(client).reconnects, 1U);
  EXPECT_EQ(metrics(client).failovers, 0U);
}

TEST_F(Outage, ASilentServerIsUnhealthy) {
  const Client client(config);
  server.pause();
  EXPECT_FALSE(check_health_async(client, 50ms).get().ok());
  server.resume();
  EXPECT_TRUE(eventually([&] { return check_health(client).ok(); }));
}

TEST_F(Outage, AClientWithoutAMasterIsUnhealthyAndHasABacklog) {
  proxy.refuse_connections();
  config.mode = Mode::cluster;
  config.lazy_connect = true;
  config.shutdown_timeout = 0ms;
  config.timeout = 1min;
  const Client client(config);
  const auto stuck = client.async().command("GET", "key");
  EXPECT_TRUE(mentions(check_health(client).problems.at(0), "no master"));
  EXPECT_EQ(metrics(client).backlog, 1U);
}

TEST_F(Outage, AReadIsRetriedAndAWriteIsInDoubt) {
  const Client client(config);
  const Collector<CommandEvent> seen;
  const Subscription observing = observe_commands(client, seen.adder());
  proxy.drop_reply("read");
  EXPECT_EQ(RAtomicLong(client, "read").get(), 0);
  EXPECT_EQ(metrics(client).commands.retries, 1U);
  EXPECT_EQ(metrics(client).commands.latency.count(), 1U);

  proxy.drop_reply("written");
  EXPECT_FAILS(Errc::outcome_unknown, client.command("SET", "written", 1));
  EXPECT_EQ(metrics(client).commands.retries, 1U);
  EXPECT_EQ(metrics(client).commands.errors.at(Errc::outcome_unknown), 1U);
  const CommandEvent lost = seen.first(2).at(1);
  EXPECT_EQ(lost.error, Errc::outcome_unknown);
  EXPECT_EQ(lost.server, "");
}

TEST_F(Outage, ARefusedScriptIsRetried) {
  const Client client(config);
  const Script script("return 1");
  client.async().eval(script).get();
  server.command({"SCRIPT", "FLUSH"});
  client.async().eval(script).get();
  EXPECT_EQ(metrics(client).commands.retries, 1U);
  EXPECT_TRUE(metrics(client).commands.errors.empty());
}

TEST_F(Outage, ALateReplyIsBacklogAndThenLatency) {
  config.max_backlog = 2;
  config.timeout = config.heartbeat_interval = 1min;
  const Client client(config);
  const testing::HeldReply held = proxy.hold_reply("first");
  auto first = client.async().command("GET", "first");
  ASSERT_TRUE(held.wait());
  auto second = client.async().command("GET", "second");
  EXPECT_FAILS(Errc::backlog_full, client.async().command("GET", "third").get());
  EXPECT_EQ(metrics(client).backlog, 2U);
  EXPECT_GT(metrics(client).backlog_bytes, 0U);
  EXPECT_EQ(metrics(client).commands.errors.at(Errc::backlog_full), 1U);

  std::this_thread::sleep_for(30ms);
  held.release();
  first.get();
  second.get();
  const Metrics after = metrics(client);
  EXPECT_EQ(after.backlog, 0U);
  EXPECT_EQ(after.backlog_bytes, 0U);
  EXPECT_GT(after.commands.latency.sum, 30ms);
  const auto& buckets = after.commands.latency.buckets;
  const auto past_25ms =
      std::ranges::upper_bound(Histogram::bounds, 25ms) - Histogram::bounds.begin();
  EXPECT_TRUE(std::any_of(buckets.begin() + past_25ms, buckets.end(), std::identity()));
}

TEST_F(Outage, RenewalsFailAndThenTheHoldIsLost) {
  config.lock_watchdog_timeout = 1500ms;
  config.shutdown_timeout = 0ms;
  const Client client(config);
  const LockGuard guard = RLock(client, "lock").acquire();
  proxy.cut();
  ASSERT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }, 20s));
  const HoldMetrics holds = metrics(client).holds.at("RLock");
  EXPECT_GT(holds.renewal_failures, 0U);
  EXPECT_EQ(holds.lost, 1U);
  EXPECT_EQ(holds.held, 0U);
}

void expect_failover(const Config& config, testing::RedisServer& master, auto fail_over) {
  const Client client(quiet(config));
  const Collector<ConnectionEvent> seen;
  const Subscription listening =
      observe_connections(client, [add = seen.adder()](const ConnectionEvent& event) {
        if (event.type == Type::failover) add(event);
      });
  const std::size_t servers = metrics(client).servers.size();
  const std::string successor = fail_over().address();
  ASSERT_TRUE(eventually([&] { return !seen.items().empty(); }, 30s));
  EXPECT_EQ(seen.items()[0].server, successor);
  EXPECT_EQ(seen.items()[0].detail, master.address());
  EXPECT_TRUE(eventually([&] { return check_health(client).ok(); }, 30s));
  EXPECT_EQ(metrics(client).failovers, 1U);
  EXPECT_EQ(metrics(client).servers.size(), servers);
}

TEST(Failover, SentinelsReplaceAMaster) {
  testing::SentinelGroup group;
  expect_failover(config_for(group), group.master(), [&]() -> auto& { return group.fail_over(); });
}

TEST(Failover, AClusterReplacesAMasterButReshardingDoesNot) {
  testing::Cluster cluster({.replicas = true});
  testing::RedisServer& master = cluster.owner(0);
  expect_failover(config_for(cluster), master, [&]() -> auto& {
    cluster.begin_migration(0, cluster.owner(16000));
    cluster.finish_migration(0);
    return cluster.fail_over(master);
  });
}

}  // namespace
}  // namespace redgrid::test
