// A server that answers, but will not run a command just now.

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/queue.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

/// Keeps a server answering BUSY while it lives.
class Busy {
 public:
  explicit Busy(testing::RedisServer& server) : server_(server), runner_(server.connect()) {
    server.command({"CONFIG", "SET", "lua-time-limit", "1"}).check();
    runner_.send({"EVAL", "while true do end", "0"});
    EXPECT_TRUE(eventually([&] { return server.command({"DBSIZE"}).is_error(); }));
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    server_.command({"SCRIPT", "KILL"});
    EXPECT_TRUE(runner_.receive());
  }

 private:
  testing::RedisServer& server_;
  testing::RedisConnection runner_;
};

/// Keeps a server answering LOADING while it lives.
class Loading {
 public:
  explicit Loading(testing::RedisServer& server) : server_(server), runner_(server.connect()) {
    server.command({"CONFIG", "SET", "rdbcompression", "no"}).check();
    // It answers once in so many bytes, which Redis 6.2 fixes at 2 MiB. Each key has that many.
    const bool fixed =
        server.command({"CONFIG", "SET", "loading-process-events-interval-bytes", "1024"})
            .is_error();
    server.command({"CONFIG", "SET", "key-load-delay", fixed ? "100000" : "5000"}).check();
    server
        .command({"DEBUG", "POPULATE", fixed ? "30" : "2000", "filler", fixed ? "2097152" : "1024"})
        .check();
    runner_.send({"DEBUG", "RELOAD"});
    EXPECT_TRUE(eventually([&] { return server.info("loading") == "1"; }));
  }
  Loading(const Loading&) = delete;
  Loading& operator=(const Loading&) = delete;
  ~Loading() {
    // Redis 6.2 refuses this, and takes its three seconds.
    server_.command({"CONFIG", "SET", "key-load-delay", "0"});
    EXPECT_TRUE(runner_.receive());
  }

 private:
  testing::RedisServer& server_;
  testing::RedisConnection runner_;
};

class Refusal : public AnyPathTest {
 protected:
  template <class Condition>
  void push_despite() {
    const Client client = connect();
    const RQueue<std::string> queue(client, "queue");
    const auto sent = proxy.count_requests("RPUSH");
    std::future<void> added;
    {
      const Condition condition(server);
      added = in_background([&] { run(client, queue, add_a); });
      EXPECT_TRUE(eventually([&] { return sent.value() >= 2; }));
    }
    added.get();
    EXPECT_EQ(list("queue"), Strings{"a"});
  }
};
using Refusals = FaultTest;
REDGRID_ON_EACH_PATH(Refusal);

TEST_P(Refusal, C5_ForgottenScriptIsSentAgain) {
  const Client client = connect();
  const RQueue<std::string> queue(client, "queue");
  server.command({"RPUSH", "queue", "a", "b", "c", "d"}).check();
  for (const char* expected : {"a", "b", "c"}) {
    EXPECT_EQ(run(client, queue, [](const auto& view) { return view.poll(); }), expected);
    server.command({"SCRIPT", "FLUSH"}).check();
  }
  EXPECT_EQ(list("queue"), Strings{"d"});
}

TEST_P(Refusal, C5_PushIsRetriedWhileTheServerIsBusy) { push_despite<Busy>(); }

TEST_P(Refusal, C5_PushIsRetriedWhileTheServerLoads) { push_despite<Loading>(); }

TEST_P(Refusal, C5_RefusedPushEndsAtItsDeadlineUnapplied) {
  config.retry_delay = {1h, 1h};
  const Client client = connect();
  const RQueue<std::string> queue(client, "queue");
  {
    const Loading loading(server);
    EXPECT_EQ(errc_of([&] { run(client, queue.with_timeout(500ms), add_a); }), Errc::timeout);
  }
  EXPECT_TRUE(queue.empty());
}

TEST_F(Refusals, C5_ForgottenScriptKeepsTheOrderOfABatch) {
  const Client client = connect();
  const RMap<std::string, int> first(client, "first");
  const RMap<std::string, int> second(client, "second");
  first.async().put("k", 0).get();
  server.command({"SCRIPT", "FLUSH"}).check();

  Batch batch(client);
  std::vector<Future<std::optional<int>>> replaced;
  for (int i = 1; i <= 20; ++i) {
    replaced.push_back(first.in(batch).put("k", i));
    second.in(batch).put("k", i);  // keeps them from merging
  }
  batch.execute();
  int expected = 0;
  for (auto& old : replaced) EXPECT_EQ(old.get(), expected++);
}

TEST_F(Refusals, C5_ForgottenScriptsStopNoLockOrRenewal) {
  config.lock_watchdog_timeout = 1500ms;
  const RLock lock(connect(), "lock");
  LockGuard guard = lock.acquire();
  for (int round = 0; round < 2; ++round) {
    server.command({"SCRIPT", "FLUSH"}).check();
    ASSERT_TRUE(is_renewed("lock"));
  }
  server.command({"SCRIPT", "FLUSH"}).check();
  EXPECT_TRUE(guard.unlock());
}

TEST_F(Refusals, C5_AtomicBatchIsRetriedWhenOnlyItsExecIsRefused) {
  const Client client = connect();
  Batch batch(client, BatchMode::atomic);
  RQueue<std::string>(client, "queue").in(batch).add("a");
  const auto pushes = proxy.count_requests("RPUSH");
  const auto execs = proxy.count_requests("EXEC");
  proxy.throttle(100);  // a gap between the two
  auto executed = batch.execute_async();
  ASSERT_TRUE(eventually([&] { return pushes.value() == 1; }));
  {
    const Busy busy(server);
    proxy.throttle(0);
    EXPECT_TRUE(eventually([&] { return executed.ready() || execs.value() >= 2; }));
  }
  EXPECT_EQ(errc_in(executed), std::nullopt);
  EXPECT_EQ(list("queue"), Strings{"a"});
}

}  // namespace
}  // namespace redgrid::test
