// User code that is slow, throws or calls back in.

#include <atomic>
#include <mutex>
#include <stdexcept>
#include <stop_token>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/topics/topic.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

/// Stops the threads that come to it until it is opened.
class Barrier {
 public:
  void pass() {
    ++arrived_;
    static_cast<void>(eventually([&] { return open_.load(); }, ample));
  }
  [[nodiscard]] bool reached_by(int threads) const {
    return eventually([&] { return arrived_ >= threads; });
  }
  void open() { open_ = true; }

 private:
  std::atomic<int> arrived_ = 0;
  std::atomic<bool> open_ = false;
};

class Callbacks : public FaultTest {
 protected:
  Callbacks() {
    config.max_callback_threads = 2;
    config.shutdown_timeout = ample;  // no callback outlives the test
  }

  /// Leaves no thread of the client's callback pool free.
  void block_callbacks(const Client& client) {
    for (int i = 0; i < 2; ++i) {
      client.async().command("PING").then([this](const Result<Reply>&) { barrier.pass(); });
    }
    ASSERT_TRUE(barrier.reached_by(2));
  }

  Barrier barrier;
};

TEST_F(Callbacks, P5_SlowListenerKeepsItsOrderAndHearsOfItsOverflow) {
  config.max_backlog = 10;
  std::mutex mutex;
  Strings heard;
  const auto note = [&](std::string text) {
    const std::scoped_lock lock(mutex);
    heard.push_back(std::move(text));
  };
  const auto has_heard = [&](std::size_t count) {
    const std::scoped_lock lock(mutex);
    return heard.size() >= count;
  };
  const RTopic<std::string> topic(connect(), "topic");
  Subscription slow = topic.subscribe(
      [&](std::string message) {
        barrier.pass();
        note(std::move(message));
      },
      [&](const Error& error) { note(error.what()); });
  std::atomic<int> latest = -1;
  const Subscription quick =
      topic.subscribe([&](const std::string& message) { latest = std::stoi(message); });

  for (int i = 0; i < 100; ++i) {
    topic.publish(std::to_string(i));
    ASSERT_TRUE(eventually([&] { return latest == i; }));
  }
  barrier.open();
  ASSERT_TRUE(eventually([&] { return has_heard(11); }));
  slow.unsubscribe();

  ASSERT_EQ(heard.size(), 11U);
  for (std::size_t i = 0; i < 10; ++i) EXPECT_EQ(heard[i], std::to_string(i));
  EXPECT_NE(heard[10].find("90 messages were dropped"), std::string::npos) << heard[10];
}

TEST_F(Callbacks, P5_SlowListenersDelayNoLockWakeUp) {
  const Client client = connect();
  const RTopic<int> topic(client, "topic");
  const Subscription first = topic.subscribe([&](int) { barrier.pass(); });
  const Subscription second = topic.subscribe([&](int) { barrier.pass(); });
  for (int i = 0; i < 100; ++i) topic.publish(i);
  ASSERT_TRUE(barrier.reached_by(2));

  LockGuard guard = RLock(bystander(), "lock").acquire();
  const std::int64_t before = owner_checks();
  const auto next = RLock(client, "lock").async().acquire();
  EXPECT_TRUE(eventually([&] { return owner_checks() == before + 2; }));
  guard.unlock();
  EXPECT_TRUE(ends(next));
  barrier.open();
}

TEST_F(Callbacks, K5_SleepingCallbacksDelayNoCallOrRenewal) {
  config.lock_watchdog_timeout = 1500ms;
  const Client client = connect();
  LockGuard guard = RLock(client, "lock").acquire();
  block_callbacks(client);
  EXPECT_TRUE(ends(client.async().command("PING")));
  EXPECT_TRUE(is_renewed("lock"));
  EXPECT_TRUE(guard.unlock());
  barrier.open();
}

TEST_F(Callbacks, K5_LossSignalDoesNotQueueBehindCallbacksOrOtherSignals) {
  config.lock_watchdog_timeout = 900ms;
  const Client client = connect();
  const LockGuard first = RLock(client, "first").acquire(Lease{1h});
  const LockGuard second = RLock(client, "second").acquire(Lease{1h});
  const std::stop_callback on_first(first.stop_token(), [&] { barrier.pass(); });
  const std::stop_callback on_second(second.stop_token(), [&] { barrier.pass(); });
  block_callbacks(client);
  server.command({"DEL", "first", "second"}).check();
  EXPECT_TRUE(barrier.reached_by(4));
  barrier.open();
}

TEST_F(Callbacks, K5_SleepingLogSinkDelaysNoReconnect) {
  config.log_sink = [this](LogLevel, std::string_view) { barrier.pass(); };
  const Client client = connect();
  proxy.close_connections();
  ASSERT_TRUE(barrier.reached_by(1));
  EXPECT_TRUE(ends(client.async().command("PING")));
  barrier.open();
}

TEST_F(Callbacks, K5_ThrowingCallbacksAreReportedAndCalledAgain) {
  const Client client = connect();
  client.async().command("PING").then(
      [](const Result<Reply>&) { throw std::runtime_error("from then"); });
  EXPECT_TRUE(log.gets("from then"));

  std::atomic<int> reports = 0;
  const auto fail = [](int) { throw std::runtime_error("from a listener"); };
  const auto report = [&](const Error& error) {
    reports += error.errc() == Errc::callback_failed ? 1 : 0;
    throw std::runtime_error("from a handler");
  };
  const RTopic<int> topic(client, "topic");
  const RBlockingQueue<int> queue(client, "queue");
  const Subscription listener = topic.subscribe(fail, report);
  const Subscription consumer = queue.subscribe_on_elements(fail, report);
  for (int i = 0; i < 2; ++i) {
    topic.publish(i);
    queue.add(i);
  }
  EXPECT_TRUE(eventually([&] { return reports == 4; }));
  EXPECT_TRUE(log.gets("from a handler"));
}

TEST_F(Callbacks, K5_CallbackMayMakeBlockingCalls) {
  const Client client = connect();
  const RTopic<int> topic(client, "topic");
  const RBlockingQueue<int> queue(client, "queue");
  const Subscription subscription = topic.subscribe([&](int message) {
    const RLock lock(client, "lock");
    const std::scoped_lock held(lock);
    const Subscription inner = RTopic<int>(client, "inner").subscribe([](int) {});
    const auto same =
        RMap<int, int>(client, "map").async().compute_if_absent(0, [=] { return message; }).get();
    queue.add(*same);
  });
  topic.publish(7);
  EXPECT_EQ(queue.poll(ample), 7);
}

TEST_F(Callbacks, K5_CallsThatWouldDeadlockAreRefused) {
  const Client client = connect();
  Batch batch(client);
  auto unsent = client.in(batch).command("PING");
  EXPECT_EQ(errc_in(unsent), Errc::would_deadlock);

  const RLock lock(client, "lock");
  const std::scoped_lock held(lock);
  EXPECT_EQ(errc_of([&] { return lock.acquire(); }), Errc::would_deadlock);
}

TEST_F(Callbacks, K5_CallbackOfAnUnclaimedSubscriptionIsDestroyedWhereItMayBlock) {
  const Client client = connect();
  std::atomic<int> answered = 0;
  const auto callback = [&] {
    const auto ping = [&](void*) { answered += errc_of([&] { client.command("PING"); }) ? 0 : 1; };
    return [farewell = std::shared_ptr<void>(nullptr, ping)](int) {};
  };
  const auto subscribed = proxy.hold_reply(word("subscribe"));
  const auto probed = proxy.hold_reply("LLEN");
  static_cast<void>(RTopic<int>(client, "topic").async().subscribe(callback()));
  static_cast<void>(RBlockingQueue<int>(client, "queue").async().subscribe_on_elements(callback()));
  subscribed.release();
  probed.release();
  EXPECT_TRUE(eventually([&] { return answered == 2; }));
  client.shutdown();
}

}  // namespace
}  // namespace redgrid::test
