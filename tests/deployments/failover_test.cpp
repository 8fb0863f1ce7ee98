#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <set>

#include "support.hpp"

namespace redgrid::test {
namespace {

using Clock = std::chrono::steady_clock;

struct OnCluster {
  RedisServer& master() { return servers.owner("{f}"); }
  RedisServer& kill_master() { return servers.kill_master(master()); }

  testing::Cluster servers{{.replicas = true}};
};

struct OnSentinel {
  RedisServer& master() { return servers.master(); }
  RedisServer& kill_master() {
    master().kill();
    return master();
  }

  testing::SentinelGroup servers;
};

/// A client in the middle of everything, all of it on one master.
struct Busy {
  static constexpr std::size_t many = 100;
  static constexpr auto poll_time = 5s;

  static std::string topic(std::size_t i) { return "{f}topic" + std::to_string(i); }
  /// Half of the consumers share a queue.
  static std::string queue(std::size_t i) { return "{f}queue" + std::to_string(i % 2 * i); }

  explicit Busy(const Config& config) : client(config), rival(config) {
    Counts(client, "{f}map").fast_put("n", 1);
    RCountDownLatch(client, "{f}latch").try_set_count(1);
    // Its acknowledgement covers the writes before it.
    guard = RLock(client, "{f}lock").acquire();
    next_guard = RLock(rival, "{f}lock").async().acquire();
    opened = RCountDownLatch(rival, "{f}latch").async().wait();
    for (std::size_t i = 0; i < many; ++i) {
      subscriptions.push_back(RTopic<int>(client, topic(i))
                                  .subscribe([this, i](int message) { heard.at(i) += message; },
                                             [this, i](const Error& error) {
                                               if (error.errc() == Errc::unreachable) ++gaps.at(i);
                                             }));
      takes.push_back(RBlockingQueue<std::size_t>(client, queue(i)).async().take());
    }
    empty_poll = std::async(std::launch::async, [this] {
      const auto element = RBlockingQueue<int>(client, "{f}empty").poll(poll_time);
      return std::pair(element, Clock::now());
    });
  }

  Client client;
  Client rival;
  LockGuard guard;
  Future<LockGuard> next_guard;
  Future<void> opened;
  std::array<std::atomic<int>, many> heard{};
  std::array<std::atomic<int>, many> gaps{};
  std::vector<Subscription> subscriptions;
  std::vector<Future<std::size_t>> takes;
  Clock::time_point began = Clock::now();
  std::future<std::pair<std::optional<int>, Clock::time_point>> empty_poll;
};

/// The master is killed once, and each test looks at a part of what was going on.
template <class Deployment>
class KilledMaster : public ::testing::Test {
 protected:
  struct Aftermath {
    Aftermath() {
      const auto all_block = [&] {
        return std::stoul(deployment.master().info("blocked_clients")) > Busy::many / 2;
      };
      EXPECT_TRUE(eventually(all_block, 30s));
      successor = &deployment.kill_master();
      promoted = Clock::now();
    }

    Config patient() {
      Config config = config_for(deployment.servers);
      config.timeout = config.replica_ack_timeout = 30s;
      config.lock_watchdog_timeout = 5min;
      config.scan_interval = config.recheck_interval = 1h;
      return config;
    }

    Deployment deployment;
    Busy busy{patient()};
    RedisServer* successor = nullptr;
    Clock::time_point promoted;
  };

  static void SetUpTestSuite() { shared = std::make_unique<Aftermath>(); }
  static void TearDownTestSuite() { shared.reset(); }

  static inline std::unique_ptr<Aftermath> shared;
};

using Deployments = ::testing::Types<OnCluster, OnSentinel>;
TYPED_TEST_SUITE(KilledMaster, Deployments, );

TYPED_TEST(KilledMaster, CallsSucceedAgain) {
  EXPECT_EQ(Counts(this->shared->busy.client, "{f}map").add_and_get("n", 1), 2);
  EXPECT_EQ(this->shared->successor->command({"HGET", "{f}map", "n"}).text(), "2");
}

TYPED_TEST(KilledMaster, AReplicatedLockStaysHeldAndItsWaiterIsWoken) {
  Busy& busy = this->shared->busy;
  EXPECT_FALSE(RLock(busy.rival, "{f}lock").try_acquire());
  EXPECT_TRUE(busy.guard.held());
  EXPECT_FALSE(busy.next_guard.ready());
  EXPECT_TRUE(busy.guard.unlock());
  ASSERT_TRUE(eventually([&] { return busy.next_guard.ready(); }, 40s));
  EXPECT_TRUE(busy.next_guard.get().unlock());
}

TYPED_TEST(KilledMaster, ALatchStillOpens) {
  Busy& busy = this->shared->busy;
  EXPECT_FALSE(busy.opened.ready());
  RCountDownLatch(busy.client, "{f}latch").count_down();
  ASSERT_TRUE(eventually([&] { return busy.opened.ready(); }));
  EXPECT_TRUE(busy.opened.result());
}

TYPED_TEST(KilledMaster, P1_EachSubscriptionIsRestoredOnceAndToldOfTheGap) {
  Busy& busy = this->shared->busy;
  for (std::size_t i = 0; i < Busy::many; ++i) {
    ASSERT_TRUE(eventually([&] { return busy.gaps.at(i) > 0; }));
    const RTopic<int> topic(busy.client, Busy::topic(i));
    EXPECT_EQ(topic.publish(1), 1);
    topic.publish(10);
    ASSERT_TRUE(eventually([&] { return busy.heard.at(i) >= 10; }));
    EXPECT_EQ(busy.heard.at(i), 11);
    EXPECT_EQ(busy.gaps.at(i), 1);
  }
}

TYPED_TEST(KilledMaster, Q2_BlockedConsumersResumeAndHoldUpNoOtherCall) {
  Busy& busy = this->shared->busy;
  EXPECT_TRUE(std::ranges::none_of(busy.takes, &Future<std::size_t>::ready));
  for (std::size_t i = 0; i < Busy::many; ++i) {
    RQueue<std::size_t>(busy.client, Busy::queue(i)).add(i);
  }
  ASSERT_TRUE(
      eventually([&] { return std::ranges::all_of(busy.takes, &Future<std::size_t>::ready); }));
  std::set<std::size_t> taken;
  for (auto& take : busy.takes) taken.insert(take.get());
  EXPECT_EQ(taken.size(), Busy::many);
}

TYPED_TEST(KilledMaster, Q2_AWaitIsNeitherCutShortNorBegunAgain) {
  Busy& busy = this->shared->busy;
  const auto [element, ended] = busy.empty_poll.get();
  EXPECT_EQ(element, std::nullopt);
  EXPECT_TRUE(ended >= busy.began + Busy::poll_time);
  EXPECT_TRUE(ended < this->shared->promoted + Busy::poll_time);
}

}  // namespace
}  // namespace redgrid::test
