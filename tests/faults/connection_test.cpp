// Connections that go silent, close or cannot be made.

#include <array>
#include <atomic>
#include <csignal>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/topics/topic.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

class Heartbeat : public FaultTest {
 protected:
  Heartbeat() {
    config.heartbeat_interval = 100ms;
    config.timeout = 500ms;
  }

  /// Over twice the timeout at the throttled rate.
  const std::string long_text = std::string(60'000, 'x');
  static constexpr std::size_t bytes_per_second = 50'000;
};

TEST_F(Heartbeat, C3_CutCommandConnectionsAreReplacedWithoutACall) {
  const Client client = connect();
  proxy.cut_existing();
  ASSERT_TRUE(log.gets("gone silent"));
  const auto queue = RQueue<std::string>(client, "queue").with_timeout(ample);
  queue.async().add("a").get();
  queue.add("b");
  EXPECT_EQ(list("queue"), (Strings{"a", "b"}));
}

TEST_F(Heartbeat, C3_CutSubscriberConnectionIsReplacedAndTheGapReported) {
  std::atomic<int> gaps = 0;
  std::atomic<int> received = 0;
  const Subscription subscription =
      RTopic<int>(connect(), "topic")
          .with_timeout(ample)
          .subscribe(
              [&](int message) { received = message; },
              [&](const Error& error) { gaps += error.errc() == Errc::unreachable ? 1 : 0; });
  proxy.cut_existing();
  ASSERT_TRUE(eventually([&] { return gaps > 0; }));
  server.command({"PUBLISH", "topic", "7"}).check();
  EXPECT_TRUE(eventually([&] { return received == 7; }));
}

TEST_F(Heartbeat, C3_CutBlockingConnectionIsReplacedAndLosesNothing) {
  const RBlockingQueue<std::string> queue(connect(), "queue");
  auto element = queue.async().take();
  ASSERT_TRUE(someone_blocks());
  proxy.cut_existing();
  server.command({"RPUSH", "queue", "a"}).check();
  ASSERT_TRUE(ends(element));
  EXPECT_EQ(element.get(), "a");
  EXPECT_FALSE(exists("queue"));
}

TEST_F(Heartbeat, C3_PuttingAnElementBackDoesNotKeepACutConnection) {
  config.heartbeat_interval = 500ms;
  const auto queue = RQueue<std::string>(connect(), "queue").with_timeout(ample);
  queue.add("a");
  {
    const auto unclaimed = queue.async().poll();
    unclaimed.wait();
    ASSERT_TRUE(vanishes("*"));
    queue.async().size().wait();  // nothing is in flight now
    proxy.cut_existing();
  }
  EXPECT_TRUE(becomes("queue", {"a"}));
}

TEST_F(Heartbeat, C3_SlowCommandConnectionIsKept) {
  const Client client = connect();
  server.command({"SET", "text", long_text}).check();
  const auto id = [&] { return client.with_timeout(ample).async().command("CLIENT", "ID").get(); };
  const std::int64_t before = id().integer();
  proxy.throttle(bytes_per_second);
  EXPECT_EQ(errc_in(client.async().command("GET", "text")), Errc::outcome_unknown);
  EXPECT_EQ(id().integer(), before);
}

TEST_F(Heartbeat, C3_SlowSubscriberConnectionIsKept) {
  std::atomic<std::size_t> size = 0;
  const Subscription subscription =
      RTopic<std::string>(connect(), "topic")
          .with_timeout(ample)
          .subscribe([&](const std::string& message) { size = message.size(); });
  proxy.throttle(bytes_per_second);
  server.command({"PUBLISH", "topic", long_text}).check();
  EXPECT_TRUE(eventually([&] { return size == long_text.size(); }));
}

using Outage = AnyPathTest;
using Outages = FaultTest;
REDGRID_ON_EACH_PATH(Outage);

TEST_P(Outage, C4_ExpiredCallIsNeverSent) {
  const Client client = connect();
  const RQueue<std::string> queue(client, "queue");
  const auto sent = proxy.count_requests("RPUSH");
  take_down();
  EXPECT_EQ(errc_of([&] { run(client, queue.with_timeout(20ms), add_a); }), Errc::unreachable);
  server.start();
  EXPECT_TRUE(queue.empty());
  EXPECT_EQ(sent.value(), 0U);
}

TEST_P(Outage, C4_CallWithNoTimeLeftIsNeverSent) {
  const Client client = connect();
  const RQueue<std::string> queue(client, "queue");
  const auto sent = proxy.count_requests("RPUSH");
  EXPECT_EQ(errc_of([&] { run(client, queue.with_timeout(0ms), add_a); }), Errc::timeout);
  EXPECT_TRUE(queue.empty());
  EXPECT_EQ(sent.value(), 0U);
}

TEST_P(Outage, C4_CallToAFrozenServerEndsAtItsDeadline) {
  const Client client = connect();
  const auto queue = RQueue<std::string>(client, "queue").with_timeout(50ms);
  server.pause();
  const auto size = [](const auto& view) { return view.size(); };
  EXPECT_EQ(errc_of([&] { return run(client, queue, size); }), Errc::timeout);
  server.resume();
}

TEST_F(Outages, C4_BacklogIsBoundedAndKeepsItsOrder) {
  config.max_backlog = 100;
  const RQueue<int> queue(connect(), "queue");
  take_down();
  std::vector<int> accepted;
  std::vector<Future<void>> pushes;
  for (int i = 0; i < 100; ++i) pushes.push_back(queue.async().add(accepted.emplace_back(i)));
  EXPECT_EQ(errc_in(queue.async().add(-1)), Errc::backlog_full);
  EXPECT_EQ(errc_of([&] { queue.add(-1); }), Errc::backlog_full);

  server.start();
  for (auto& push : pushes) push.get();
  EXPECT_EQ(queue.read_all(), accepted);
}

TEST_F(Outages, C4_BacklogIsBoundedInBytes) {
  config.max_backlog_bytes = 10'000;
  const RQueue<std::string> queue(connect(), "queue");
  take_down();
  auto large = queue.async().add(std::string(10'000, 'x'));
  EXPECT_EQ(errc_of([&] { queue.add("a"); }), Errc::backlog_full);
  large.cancel();
  EXPECT_EQ(errc_in(large), Errc::cancelled);
  server.start();
}

TEST_F(Outages, C4_CallsThatKeepComingAllEndAndLeaveNoBacklog) {
  config.max_backlog = 50;
  const RQueue<int> queue(connect(), "queue");
  take_down();
  for (int wave = 0; wave < 10; ++wave) {
    std::vector<Future<void>> pushes(80);
    for (auto& push : pushes) push = queue.with_timeout(10ms).async().add(wave);
    for (auto& push : pushes) {
      const auto code = errc_in(push);
      ASSERT_TRUE(code == Errc::unreachable || code == Errc::backlog_full);
    }
  }
  server.start();
  EXPECT_TRUE(eventually([&] { return queue.async().size().result().has_value(); }));
  EXPECT_FALSE(exists("queue"));
}

TEST_F(Outages, C4_FirstAttemptOfAWaitFailsLikeAnyCall) {
  const Client client = connect();
  take_down();
  const auto lock = RLock(client, "lock").with_timeout(20ms);
  const auto queue = RBlockingQueue<int>(client, "queue").with_timeout(20ms);
  EXPECT_EQ(errc_of([&] { lock.lock(); }), Errc::unreachable);
  EXPECT_EQ(errc_of([&] { return queue.take(); }), Errc::unreachable);
}

TEST_F(Outages, C4_WaitsThatHaveBegunRideItOut) {
  config.timeout = brief;
  const Client client = connect();
  server.command({"HSET", "lock", "someone", "1"}).check();
  auto guard = RLock(client, "lock").async().acquire();
  auto element = RBlockingQueue<int>(client, "queue").async().take();
  ASSERT_TRUE(someone_subscribes() && someone_blocks());

  take_down();
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(errc_of([&] { client.command("PING"); }), Errc::unreachable);
  server.start();
  server.command({"RPUSH", "queue", "7"}).check();
  ASSERT_TRUE(ends(guard) && ends(element));
  EXPECT_TRUE(guard.get().held());
  EXPECT_EQ(element.get(), 7);
}

TEST_F(Outages, C6_ClientNeedsAServerUnlessItIsLazy) {
  server.kill();
  EXPECT_EQ(errc_of([&] { return bystander(); }), Errc::unreachable);
}

TEST_P(Outage, C6_LazyClientWorksOnceTheServerIsUp) {
  server.kill();
  config.addresses = Config::from_url(server.url()).addresses;
  config.lazy_connect = true;
  const Client client(config);
  const RQueue<std::string> queue(client, "queue");
  ASSERT_TRUE(log.gets("cannot connect"));
  EXPECT_EQ(errc_of([&] { run(client, queue.with_timeout(20ms), add_a); }), Errc::unreachable);

  auto added = in_background([&] { run(client, queue, add_a); });
  server.start();
  added.get();
  EXPECT_EQ(list("queue"), Strings{"a"});
}

TEST_F(Outages, C6_LazyClientLocksAndSubscribesOnceTheServerIsUp) {
  server.kill();
  config.lazy_connect = true;
  const Client client(config);
  auto guard = RLock(client, "lock").async().acquire();
  auto subscription = RTopic<int>(client, "topic").async().subscribe([](int) {});
  server.start();
  EXPECT_TRUE(guard.get().held());
  const Subscription live = subscription.get();
  EXPECT_EQ(channels(), Strings{"topic"});
}

auto signal_handlers() {
  std::array<void (*)(int), 32> handlers{};
  for (std::size_t number = 1; number < handlers.size(); ++number) {
    struct sigaction action{};
    sigaction(static_cast<int>(number), nullptr, &action);
    handlers.at(number) = action.sa_handler;
  }
  return handlers;
}

TEST_P(Outage, K4_CloseDuringALargeWriteIsAnErrorAndNoSignal) {
  std::signal(SIGPIPE, SIG_DFL);  // which would end this program
  const auto handlers = signal_handlers();
  const Client client = connect();
  const RQueue<std::string> queue(client, "queue");
  const std::string large(std::size_t{16} << 20U, 'x');

  proxy.close_mid_request("RPUSH");
  const auto add = [&](const auto& view) { return view.add(large); };
  EXPECT_EQ(errc_of([&] { run(client, queue, add); }), Errc::outcome_unknown);
  EXPECT_TRUE(queue.empty());
  EXPECT_EQ(signal_handlers(), handlers);
}

}  // namespace
}  // namespace redgrid::test
