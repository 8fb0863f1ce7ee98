#include <cstddef>
#include <string>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/collections/map_cache.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>
#include <redgrid/testing/replica_set.hpp>
#include <redgrid/transactions/transaction.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Numbers = RMap<std::string, int>;

constexpr auto ample = 60s;
constexpr const char* commit_step = "\r\ncommit\r\n";

Config quiet_config(const std::string& url) {
  Config config = Config::from_url(url);
  config.timeout = ample;
  config.reconnect_delay = {5ms, 20ms};
  config.log_sink = nullptr;
  return config;
}

/// A transaction whose client is behind a proxy.
class TransactionFaults : public ::testing::Test {
 protected:
  [[nodiscard]] bool locked() const { return !direct.command("KEYS", "*:lock").elements().empty(); }

  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  Client client{quiet_config(proxy.url())};
  Client direct{quiet_config(server.url())};
  Numbers map{client, "map"};
  Numbers stored{direct, "map"};
  Transaction tx{client, {.timeout = 10min}};
};

TEST_F(TransactionFaults, X2_ACommitThatIsCutShortIsSentAgainWhole) {
  map.in(tx).put_all({{"first", 1}, {"second", 2}});
  const auto cut = proxy.close_mid_request("\r\nsecond\r\n");
  tx.commit();
  EXPECT_TRUE(cut.triggered());
  EXPECT_EQ(stored.size(), 2);
  EXPECT_FALSE(locked());
}

TEST_F(TransactionFaults, ACommitIsWholeThoughTheAclRefusesItsEvents) {
  const RMapCache<int, int> cache(client, "cache");
  server.command({"HSET", "{cache}:redisson_options", "has-listeners", "1"});
  server.command({"ACL", "SETUSER", "default", "resetchannels"});
  cache.in(tx).put(1, 1);
  cache.in(tx).put(2, 2);
  map.in(tx).put("a", 1);
  tx.commit();
  EXPECT_FALSE(direct.command("ACL", "LOG").elements().empty());
  EXPECT_EQ(cache.size(), 2);
  EXPECT_EQ(stored.get("a"), 1);
  EXPECT_FALSE(locked());
}

TEST_F(TransactionFaults, X2_ALostAnswerIsFoundInTheReceipt) {
  map.in(tx).put("a", 1);
  const auto dropped = proxy.drop_reply(commit_step);
  proxy.refuse_connections();
  auto committed = tx.commit_async();
  ASSERT_TRUE(dropped.wait(ample));
  EXPECT_EQ(stored.put("a", 2), 1);
  proxy.heal();
  committed.get();
  EXPECT_EQ(stored.get("a"), 2);
}

TEST_F(TransactionFaults, X2_ALostAnswerIsFoundThoughTheKeyHasChangedItsType) {
  map.in(tx).put("a", 1);
  const auto dropped = proxy.drop_reply(commit_step);
  proxy.refuse_connections();
  auto committed = tx.commit_async();
  ASSERT_TRUE(dropped.wait(ample));
  direct.command("SET", "map", "text");
  proxy.heal();
  EXPECT_NO_THROW(committed.get());
}

TEST_F(TransactionFaults, X2_ALostLockIsStillLostForTheSecondCopy) {
  map.in(tx).put("a", 1);
  direct.command("DEL", direct.command("KEYS", "*:lock")[0].text());
  const auto dropped = proxy.drop_reply(commit_step);
  EXPECT_FAILS(Errc::lock_lost, tx.commit());
  EXPECT_TRUE(dropped.triggered());
  EXPECT_EQ(stored.size(), 0);
}

TEST_F(TransactionFaults, ALockThatTwoEntriesShareIsNotTakenForLost) {
  map.in(tx).put("a", 1);
  Numbers(client, "{map}").in(tx).put("a", 2);
  ASSERT_EQ(direct.command("KEYS", "*:lock").elements().size(), 1);
  tx.commit();
  EXPECT_EQ(stored.get("a"), 1);
  EXPECT_EQ(Numbers(direct, "{map}").get("a"), 2);
}

TEST_F(TransactionFaults, X2_ALostConflictIsStillAConflict) {
  map.in(tx).put("a", 1);
  stored.put("a", 2);
  const auto dropped = proxy.drop_reply(commit_step);
  EXPECT_FAILS(Errc::conflict, tx.commit());
  EXPECT_TRUE(dropped.triggered());
}

TEST_F(TransactionFaults, X2_LateCopiesDoNothing) {
  const auto late_take = proxy.hold_request("\r\ntake\r\n");
  map.in(tx).fast_put("a", 1);
  const auto late_commit = proxy.hold_request(commit_step);
  tx.commit();
  EXPECT_EQ(stored.put("a", 2), 1);
  ASSERT_TRUE(late_take.deliver(ample));
  EXPECT_FALSE(locked());
  ASSERT_TRUE(late_commit.deliver(ample));
  EXPECT_EQ(stored.get("a"), 2);
}

TEST_F(TransactionFaults, AnUnansweredCommitIsSentAgain) {
  Transaction hasty(client, {.timeout = 10min, .response_timeout = 100ms, .retry_attempts = 100});
  map.in(hasty).put("a", 1);
  const auto commits = proxy.count_requests(commit_step);
  const auto held = proxy.hold_reply(commit_step);
  auto committed = hasty.commit_async();
  EXPECT_TRUE(eventually([&] { return commits.value() >= 2; }, ample));
  held.release();
  committed.get();
  EXPECT_EQ(stored.get("a"), 1);
}

TEST_F(TransactionFaults, AnUnansweredCommitWithNoRetryLeftIsInDoubt) {
  Transaction hasty(client, {.timeout = 10min, .response_timeout = 1s, .retry_attempts = 0});
  map.in(hasty).put("a", 1);
  const auto held = proxy.hold_reply(commit_step);
  EXPECT_FAILS(Errc::outcome_unknown, hasty.commit());
  ASSERT_TRUE(held.wait(ample));
  held.release();
  EXPECT_EQ(stored.get("a"), 1);
}

TEST_F(TransactionFaults, AFullServerTakesNoPartOfACommit) {
  stored.put("gone", 1);
  map.in(tx).remove("gone");
  map.in(tx).put("new", 1);
  direct.command("CONFIG", "SET", "maxmemory", "1");
  EXPECT_FAILS(Errc::server_error, tx.commit());
  EXPECT_EQ(stored.read_all_keys(), std::vector<std::string>{"gone"});
  EXPECT_TRUE(eventually([&] { return !locked(); }));
}

TEST_F(TransactionFaults, ShutdownFlushesTheDestructorsRollback) {
  {
    Transaction dropped(client, {.timeout = 10min});
    map.in(dropped).put("a", 1);
  }
  client.shutdown();
  EXPECT_FALSE(locked());
  EXPECT_FAILS(Errc::shut_down, tx.commit());
}

TEST_F(TransactionFaults, SixteenProcessesKeepExactTotalsWhileSomeAreKilled) {
  constexpr std::size_t victims = 4;
  constexpr int rounds = 10;
  std::vector<testing::Process> workers;
  for (std::size_t i = 0; i < 16; ++i) {
    workers.emplace_back(
        std::vector<std::string>{TRANSACTION_WORKER, server.url(), std::to_string(i),
                                 std::to_string(i < victims ? 1'000'000 : rounds)},
        testing::ProcessOptions{.piped = true});
  }
  for (auto& worker : workers) ASSERT_EQ(worker.read_line(ample), "ready");
  for (auto& worker : workers) worker.write_line("go");

  const Numbers tallies(direct, "tallies");
  const auto raised_by = [&](std::size_t i) { return tallies.get("raised " + std::to_string(i)); };
  for (std::size_t i = 0; i < victims; ++i) {
    ASSERT_TRUE(eventually([&] { return raised_by(i) > 2; }, ample));
    workers[i].kill();
  }
  for (std::size_t i = victims; i < workers.size(); ++i) {
    ASSERT_EQ(workers[i].wait(2min), 0);
    EXPECT_EQ(raised_by(i), rounds);
  }

  const auto sum_of = [all = tallies.read_all_map()](const std::string& prefix) {
    int sum = 0;
    for (const auto& [name, tally] : all) sum += name.starts_with(prefix) ? tally : 0;
    return sum;
  };
  EXPECT_EQ(Numbers(direct, "counters").get("counter"), sum_of("raised "));
  const auto accounts = Numbers(direct, "accounts").read_all_map();
  EXPECT_EQ(accounts.size(), 5);
  int total = 0;
  for (const auto& [account, balance] : accounts) {
    EXPECT_EQ(balance, sum_of("balance " + account));
    total += balance;
  }
  EXPECT_EQ(total, 0);
}

TEST(TransactionReplicas, ACommitWaitsForThemAndSaysIfTheyFallShort) {
  testing::ReplicaSet servers;
  const Client client(quiet_config(servers.master().url()));
  const auto commit = [](const Client& through, int value, const TransactionOptions& options) {
    run_transaction(
        through, [&](Transaction& tx) { Numbers(through, "map").in(tx).put("a", value); }, options);
  };
  const Numbers copy(Client(quiet_config(servers.replica().url())), "map");
  commit(client, 1, {.replica_acks = 1, .replica_ack_timeout = ample});
  EXPECT_EQ(copy.get("a"), 1);

  const TransactionOptions too_many{.replica_acks = 2, .replica_ack_timeout = 50ms};
  EXPECT_TRUE(
      mentions(message_of([&] { commit(client, 2, too_many); }), "committed, but not replicated"));
  EXPECT_EQ(Numbers(client, "map").get("a"), 2);

  Config config = quiet_config(servers.master().url());
  config.replica_ack_timeout = 50ms;
  const Client by_default(config);
  servers.replica().pause();
  EXPECT_FAILS(Errc::not_replicated, commit(by_default, 3, {}));
  EXPECT_EQ(Numbers(client, "map").get("a"), 3);
  commit(by_default, 4, {.replica_acks = 0});
  EXPECT_EQ(Numbers(client, "map").get("a"), 4);
}

}  // namespace
}  // namespace redgrid::test
