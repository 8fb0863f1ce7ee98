// Clients that shut down, die in their own callbacks, or are forked.

#include <atomic>
#include <memory>
#include <stop_token>

#include <redgrid/locks/count_down_latch.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/topics/topic.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

class LastReference : public FaultTest {
 protected:
  LastReference() { config.shutdown_timeout = brief; }

  /// A callback that destroys `owner` and then says so.
  template <class T>
  auto destroying(std::optional<T>& owner) {
    return [this, &owner](const auto&...) {
      static_cast<void>(eventually([this] { return armed_.load(); }));
      owner.reset();
      destroyed_ = true;
    };
  }

  /// Lets that callback go ahead.
  void expect_clean_end() {
    armed_ = true;
    EXPECT_TRUE(eventually([this] { return destroyed_.load(); }, ample));
    EXPECT_TRUE(eventually([this] { return proxy.open_connections() == 0; }));
  }

 private:
  std::atomic<bool> armed_ = false;
  std::atomic<bool> destroyed_ = false;
};

TEST_F(LastReference, K1_DiesInAFuturesCallback) {
  std::optional<Client> client = connect();
  client->async().command("PING").then(destroying(client));
  expect_clean_end();
}

TEST_F(LastReference, K1_DiesWithAFuturesCallback) {
  {
    const Client client = connect();
    const auto reply = proxy.hold_reply("PING");
    client.async().command("PING").then([client](const Result<Reply>&) {});
    ASSERT_TRUE(reply.wait());
    proxy.delay_replies(50ms);
    reply.release();
  }
  EXPECT_TRUE(eventually([this] { return proxy.open_connections() == 0; }));
}

TEST_F(LastReference, K1_DiesInAListener) {
  std::optional<Subscription> subscription;
  subscription = RTopic<int>(connect(), "topic").subscribe(destroying(subscription));
  server.command({"PUBLISH", "topic", "1"}).check();
  expect_clean_end();
}

TEST_F(LastReference, K1_DiesInAConsumer) {
  std::optional<Subscription> subscription;
  subscription =
      RBlockingQueue<int>(connect(), "queue").subscribe_on_elements(destroying(subscription));
  server.command({"RPUSH", "queue", "1", "2"}).check();
  expect_clean_end();
  EXPECT_EQ(list("queue"), Strings{"2"});
}

TEST_F(LastReference, K1_DiesInALossCallback) {
  std::optional<LockGuard> guard = RLock(connect(), "lock").acquire(Lease{brief});
  const std::stop_callback on_loss(guard->stop_token(), destroying(guard));
  expect_clean_end();
}

TEST_F(LastReference, K1_DiesInTheLogSink) {
  std::optional<Client> client;
  config.log_sink = [destroy = destroying(client), first = true](LogLevel,
                                                                 std::string_view) mutable {
    if (std::exchange(first, false)) destroy();
  };
  client = connect();
  proxy.close_connections();
  expect_clean_end();
}

class Shutdown : public LonePathTest {
 protected:
  /// Starts a wait for each kind of object, and returns once they all sleep.
  void start_waiters(const Client& client) {
    server.command({"HSET", "lock", "someone", "1"}).check();
    server.command({"SET", "latch", "1"}).check();
    const auto start = [&](const auto& object, auto call) {
      waiters_.push_back(in_background([=] { static_cast<void>(run(object, call)); }));
    };
    for (int i = 0; i < 2; ++i) {
      start(RLock(client, "lock"), [](const auto& view) { return view.acquire(); });
      start(RCountDownLatch(client, "latch"), [](const auto& view) { return view.wait(); });
      start(RBlockingQueue<int>(client, "queue"), [](const auto& view) { return view.take(); });
    }
    EXPECT_TRUE(someone_blocks());
    EXPECT_TRUE(eventually([&] { return channels().size() == 2; }));
  }

  void expect_waiters_shut_down() {
    for (auto& waiter : waiters_) EXPECT_EQ(errc_in(waiter), Errc::shut_down);
  }

 private:
  std::vector<std::future<void>> waiters_;
};
using Shutdowns = FaultTest;
REDGRID_ON_EACH_PATH(Shutdown);

TEST_P(Shutdown, K2_EndsWaitersAndLeavesThemNothingToTake) {
  const Client client = connect();
  start_waiters(client);
  client.shutdown();
  expect_waiters_shut_down();
  server.command({"RPUSH", "queue", "1"}).check();
  EXPECT_TRUE(eventually([&] { return server.info("connected_clients") == "1"; }));
  EXPECT_EQ(list("queue"), Strings{"1"});
}

TEST_P(Shutdown, K2_EndsWaitersDuringAReconnect) {
  config.shutdown_timeout = 50ms;
  const Client client = connect();
  start_waiters(client);
  const std::size_t accepted = proxy.accepted_connections();
  proxy.cut();
  proxy.close_connections();
  EXPECT_TRUE(eventually([&] { return proxy.accepted_connections() > accepted; }));
  EXPECT_TRUE(ends(in_background([&] { client.shutdown(); })));
  expect_waiters_shut_down();
}

TEST_P(Shutdown, K2_EndsAWriteThatIsNeverAnswered) {
  config.shutdown_timeout = 50ms;
  const Client client = connect();
  const auto reply = proxy.hold_reply("RPUSH");
  auto added = in_background(
      [&] { run(RQueue<int>(client, "queue"), [](const auto& view) { return view.add(1); }); });
  ASSERT_TRUE(reply.wait());
  client.shutdown();
  ASSERT_TRUE(ends(added));
  EXPECT_EQ(errc_in(added), Errc::outcome_unknown);
}

TEST_F(Shutdowns, K2_EveryCallThatRacesWithItCompletesOnce) {
  std::atomic<int> started = 0;
  const auto completed = std::make_shared<std::atomic<int>>(0);
  const Client client = connect();
  const auto keep_calling = [&](auto call) {
    return in_background([&, call] {
      for (bool refused = false; !refused; ++started) {
        call().then([completed](const auto&) { ++*completed; });
        refused = errc_of([&] { client.command("PING"); }).has_value();
      }
    });
  };
  auto pushes = keep_calling([&] { return RQueue<int>(client, "queue").async().add(1); });
  auto takes = keep_calling([&] { return RBlockingQueue<int>(client, "queue").async().take(); });
  auto locks = keep_calling([&] { return RLock(client, "lock").async().acquire(); });
  EXPECT_TRUE(eventually([&] { return started > 200; }));
  auto rival = in_background([&] { client.shutdown(); });
  client.shutdown();
  for (auto* thread : {&pushes, &takes, &locks, &rival}) thread->get();
  EXPECT_TRUE(eventually([&] { return *completed == started; }));
}

TEST_F(Shutdowns, K2_SurvivingHandlesReturnErrors) {
  const Client client = connect();
  const RLock lock(client, "lock");
  const RBlockingQueue<int> queue(client, "queue");
  const RTopic<int> topic(client, "topic");
  const Subscription listener = topic.subscribe([](int) {});
  const Subscription consumer = queue.subscribe_on_elements([](int) {});
  Batch batch(client);
  auto batched = queue.in(batch).add(1);
  client.shutdown();

  EXPECT_EQ(errc_of([&] { queue.add(1); }), Errc::shut_down);
  EXPECT_EQ(errc_in(queue.async().take()), Errc::shut_down);
  EXPECT_EQ(errc_of([&] { lock.lock(); }), Errc::shut_down);
  EXPECT_EQ(errc_of([&] { return topic.subscribe([](int) {}); }), Errc::shut_down);
  auto executed = batch.execute_async();
  EXPECT_EQ(errc_in(batched), Errc::shut_down);
  EXPECT_EQ(errc_in(executed), Errc::shut_down);
}

TEST_F(Shutdowns, K2_ClientIsFreedWithItsLastFuture) {
  auto witness = std::make_shared<int>();
  const std::weak_ptr<int> in_config = witness;
  config.log_sink = [witness = std::move(witness)](LogLevel, std::string_view) {};
  server.command({"RPUSH", "queue", "7"}).check();
  Future<int> element;
  {
    const RBlockingQueue<int> queue(connect(), "queue");
    element = queue.async().take();
    element.wait();
  }
  config.log_sink = nullptr;
  EXPECT_EQ(element.get(), 7);
  EXPECT_TRUE(eventually([&] { return in_config.expired(); }));
}

TEST_F(Shutdowns, K2_FlushesWritesReleasesAndElementsToPutBack) {
  config.shutdown_timeout = ample;
  server.command({"RPUSH", "queue", "a"}).check();
  {
    const Client client = connect();
    const RQueue<std::string> queue(client, "queue");
    const LockGuard guard = RLock(client, "lock").acquire();
    proxy.delay_replies(20ms);
    static_cast<void>(queue.async().poll());
    static_cast<void>(RLock(client, "unclaimed").async().acquire());
    queue.async().add("b");
  }
  EXPECT_EQ(list("queue"), (Strings{"a", "b"}));
  EXPECT_FALSE(exists("lock"));
  EXPECT_FALSE(exists("unclaimed"));
  EXPECT_EQ(keys("*receipt*"), Strings());
}

TEST_F(Shutdowns, K2_HoldInUseIsSignalledLostAndLeftToExpire) {
  const Client client = connect();
  const RLock by_thread(client, "thread");
  by_thread.lock();
  LockGuard guard = RLock(client, "guard").acquire();
  client.shutdown();

  EXPECT_FALSE(guard.held());
  EXPECT_TRUE(guard.stop_token().stop_requested());
  EXPECT_TRUE(by_thread.stop_token().stop_requested());
  EXPECT_FALSE(guard.unlock());
  EXPECT_FALSE(by_thread.unlock());
  EXPECT_GT(time_to_live("guard"), 0);
  EXPECT_GT(time_to_live("thread"), 0);
}

TEST_F(Shutdowns, K2_StaticClientEndsWithItsProgram) {
  testing::Process program = launch("static_client");
  EXPECT_EQ(program.read_line(ample), "the waiter has ended: client shut down");
  EXPECT_EQ(program.wait(ample), 0);
  EXPECT_EQ(list("log"), Strings{"written at exit"});
  EXPECT_FALSE(exists("guarded"));
}

using Fork = FaultTest;

TEST_F(Fork, K3_ChildsCopyFailsFastAndLeavesTheParentAlone) {
  testing::Process program = launch("forking");
  for (const char* expected : {
           "child: call: client used after fork",
           "child: wait: client used after fork",
           "child: earlier future: client used after fork",
           "child: callback: client used after fork",
           "child: holds: 0",
           "child: unlocks: 0",
           "child: new client has a new id: 1",
           "child: new client gets the lock: 0",
           "parent: child's exit status: 0",
           "parent: same connection: 1",
           "parent: takes: from the child",
           "parent: hears: from the child",
           "parent: unlocks: 2",
       }) {
    ASSERT_EQ(program.read_line(ample), expected);
  }
  EXPECT_EQ(program.wait(ample), 0);
}

}  // namespace
}  // namespace redgrid::test
