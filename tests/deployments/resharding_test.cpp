#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "support.hpp"

namespace redgrid::test {
namespace {

/// A map, a queue, a lock and a limiter in one slot, and what their callers have been told.
class Workload {
 public:
  explicit Workload(std::string slot_tag) : tag(std::move(slot_tag)) {}

  void use_map(const Client& client) {
    Counts(client, tag + "map").add_and_get("n", 1);
    ++additions_;
    // This one is often empty, and so absent.
    const Counts scratch(client, tag + "scratch");
    const std::string key = std::to_string(++last_id_);
    EXPECT_EQ(scratch.put(key, 1), std::nullopt);
    EXPECT_EQ(scratch.remove(key), 1);
  }

  void use_queue(const Client& client) {
    const RBlockingQueue<int> queue(client, tag + "queue");
    const int element = ++last_id_;
    {
      const std::scoped_lock lock(mutex_);
      queued_.insert(element);
    }
    queue.add(element);
    const int taken = element % 2 == 0 ? queue.poll(30s).value() : queue.poll().value();
    const std::scoped_lock lock(mutex_);
    EXPECT_EQ(queued_.erase(taken), 1) << "it came twice";
  }

  void use_lock(const Client& client) {
    LockGuard guard = RLock(client, tag + "lock").try_acquire(30s).value();
    EXPECT_EQ(++holders_, 1);
    std::this_thread::yield();
    --holders_;
    EXPECT_TRUE(guard.unlock());
  }

  void use_limiter(const Client& client) {
    EXPECT_TRUE(limiter(client).try_acquire());
    ++permits_;
  }

  void check(const Client& client) const {
    EXPECT_EQ(Counts(client, tag + "map").get("n"), additions_.load());
    EXPECT_TRUE(queued_.empty());
    EXPECT_TRUE(RQueue<int>(client, tag + "queue").empty());
    EXPECT_FALSE(RLock(client, tag + "lock").is_locked());
    EXPECT_EQ(limiter(client).available_permits(), rate - permits_);
  }

  const std::string tag;

 private:
  static constexpr int rate = 1'000'000'000;

  [[nodiscard]] RRateLimiter limiter(const Client& client) const {
    return {client, tag + "limiter", Rate(rate, 1h)};
  }

  std::atomic<int> last_id_ = 0;
  std::atomic<int> additions_ = 0;
  std::atomic<int> holders_ = 0;
  std::atomic<int> permits_ = 0;
  std::mutex mutex_;
  std::set<int> queued_;
};

TEST(Resharding, SixtyFourBusyCallersSeeNoErrorAndNothingIsLostOrDoubled) {
  // Or a master that gives up its last slot would become a replica.
  const testing::ServerOptions options{.config = {"cluster-allow-replica-migration no"},
                                       .mode = testing::ServerMode::cluster};
  testing::Cluster cluster({.replicas = true, .server = options, .node_timeout = 30s});
  Config config = config_for(cluster);
  config.timeout = 30s;
  config.replica_ack_timeout = 10s;
  config.recheck_interval = 100ms;

  // Clients know this master only while it has slots.
  RedisServer& newcomer = cluster.nodes().emplace_back(options);
  tell_all(cluster.nodes(), {"CLUSTER", "MEET", "127.0.0.1", std::to_string(newcomer.port())});
  cluster.wait_until_settled();

  const std::array clients{Client(config), Client(config)};
  std::array workloads{Workload("{a}"), Workload("{b}")};
  constexpr std::array uses{&Workload::use_map, &Workload::use_queue, &Workload::use_lock,
                            &Workload::use_limiter};
  std::array<std::atomic<int>, 64> rounds{};
  std::vector<std::jthread> callers;
  callers.reserve(rounds.size());
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    callers.emplace_back([&, i](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++rounds[i]) {
        EXPECT_NO_THROW((workloads[i / 4 % 2].*uses[i % 4])(clients[i / 8 % 2]));
      }
    });
  }
  const auto everyone_gets_on = [&] {
    for (auto& count : rounds) count = 0;
    const auto moved_on = [](const auto& count) { return count > 0; };
    return eventually([&] { return std::ranges::all_of(rounds, moved_on); }, 60s);
  };

  for (RedisServer* target : {&newcomer, &cluster.nodes()[1], &newcomer}) {
    for (const Workload& workload : workloads) {
      ASSERT_TRUE(everyone_gets_on());
      const int slot = cluster.slot_of(workload.tag);
      cluster.begin_migration(slot, *target);
      for (int step = 0; step < 5; ++step) {
        std::this_thread::sleep_for(5ms);
        cluster.migrate_keys(slot, 1);
      }
      cluster.finish_migration(slot);
    }
  }
  ASSERT_TRUE(everyone_gets_on());
  for (auto& caller : callers) caller.request_stop();
  callers.clear();
  for (const Workload& workload : workloads) workload.check(clients[0]);
}

}  // namespace
}  // namespace redgrid::test
