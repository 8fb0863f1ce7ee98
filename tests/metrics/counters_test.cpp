#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <redgrid/collections/local_cached_map.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/metrics.hpp>
#include <redgrid/services/leader_elector.hpp>
#include <redgrid/values/atomic.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

class Counters : public ObjectTest {
 protected:
  [[nodiscard]] CommandMetrics commands() const { return metrics(client).commands; }
  [[nodiscard]] HoldMetrics holds(const std::string& type) const {
    return metrics(client).holds[type];
  }
  [[nodiscard]] WaitMetrics waits(const std::string& type) const {
    return metrics(client).waits[type];
  }
};

TEST_F(Counters, EachBlockingAndAsyncCallIsTimedOnce) {
  const RAtomicLong number(client, "number");
  EXPECT_EQ(commands().latency.count(), 0U);
  for (int i = 0; i < 200; ++i) number.set(i);
  EXPECT_EQ(commands().latency.count(), 200U);
  for (int i = 0; i < 10; ++i) number.async().set(i).get();

  const CommandMetrics after = commands();
  EXPECT_EQ(after.latency.count(), 210U);
  EXPECT_EQ(after.requests, 210U);
  EXPECT_GT(after.latency.sum, 210us);
  EXPECT_EQ(after.latency.buckets.back(), 0U);
  EXPECT_EQ(after.retries, 0U);
  EXPECT_TRUE(after.errors.empty());
}

TEST_F(Counters, MergedCallsAreOneRequest) {
  const RMap<std::string, std::string> map(client, "map");
  Batch batch(client);
  std::vector<Future<std::optional<std::string>>> reads(50);
  for (auto& read : reads) read = map.in(batch).get("key");
  batch.execute();
  EXPECT_EQ(commands().latency.count(), 50U);
  EXPECT_EQ(commands().requests, 1U);
}

TEST_F(Counters, ErrorRepliesAreCountedByCause) {
  client.command("HSET", key("hash"), "a", "b");
  EXPECT_FAILS(Errc::wrong_type, client.command("GET", key("hash")));
  EXPECT_FAILS(Errc::wrong_type, client.async().command("GET", key("hash")).get());
  EXPECT_FAILS(Errc::server_error, client.command("HINCRBY", key("hash"), "a", 1));
  EXPECT_EQ(commands().errors,
            (std::map<Errc, std::uint64_t>{{Errc::wrong_type, 2}, {Errc::server_error, 1}}));
}

TEST_F(Counters, HoldsAreCountedByType) {
  LockGuard renewed = RLock(client, "a").acquire();
  LockGuard fixed = RLock(client, "b").acquire(Lease{1h});
  EXPECT_EQ(holds("RLock").granted, 2U);
  EXPECT_EQ(holds("RLock").held, 2U);
  EXPECT_LT(holds("RLock").shortest_lease.value(), 30s);

  EXPECT_TRUE(renewed.unlock());
  EXPECT_GT(holds("RLock").shortest_lease.value(), 50min);
  EXPECT_TRUE(fixed.unlock());

  const HoldMetrics after = holds("RLock");
  EXPECT_EQ(after.held, 0U);
  EXPECT_EQ(after.lost, 0U);
  EXPECT_EQ(after.time.count(), 2U);
  EXPECT_FALSE(after.shortest_lease);
  EXPECT_EQ(metrics(client).holds.size(), 1U);
}

TEST_F(Counters, AShutdownLosesHoldsAndKeepsTheCounts) {
  const LockGuard guard = RLock(client, "lock").acquire();
  client.shutdown();
  EXPECT_EQ(holds("RLock").lost, 1U);
  EXPECT_EQ(holds("RLock").held, 0U);
  EXPECT_GT(commands().requests, 0U);
  EXPECT_FALSE(metrics(client).servers.at(0).connected);
}

TEST_F(Counters, OnlyACallerThatHasToWaitIsAWait) {
  const RLock lock(client, "lock");
  EXPECT_TRUE(lock.acquire().unlock());
  LockGuard rival = RLock(connect(), "lock").acquire();
  EXPECT_FALSE(lock.try_acquire());
  EXPECT_TRUE(metrics(client).waits.empty());

  auto waiter = lock.async().acquire();
  ASSERT_TRUE(eventually([&] { return waits("RLock").waiting == 1; }));
  EXPECT_EQ(waits("RLock").time.count(), 0U);
  rival.unlock();
  EXPECT_TRUE(waiter.get().held());
  EXPECT_EQ(waits("RLock").waiting, 0U);
  EXPECT_EQ(waits("RLock").time.count(), 1U);
  EXPECT_GT(waits("RLock").time.sum, 0s);
}

TEST_F(Counters, PermitsAreInUseUntilReleased) {
  const RPermitExpirableSemaphore semaphore(client, "semaphore");
  semaphore.try_set_permits(10);
  PermitGuard three = semaphore.acquire(3);
  const PermitGuard two = semaphore.acquire(2);
  EXPECT_EQ(metrics(client).permits_in_use, 5U);
  three.release();
  EXPECT_EQ(metrics(client).permits_in_use, 2U);
}

TEST_F(Counters, EachCachedReadIsAHitOrAMissEvenAfterItsCacheHasGone) {
  const RLocalCachedMap<std::string, std::string> map(client, "map");
  RMap<std::string, std::string>(client, "map").fast_put("key", "value");
  std::uint64_t reads = 0;
  ASSERT_TRUE(eventually([&] {
    ++reads;
    return map.get("key") && metrics(client).cache_hits == 5;
  }));
  EXPECT_EQ(metrics(client).cache_misses, reads - 5);
  EXPECT_GT(reads, 5U);
  client.shutdown();
  EXPECT_EQ(metrics(client).cache_hits, 5U);
}

TEST_F(Counters, ElectionsAreWonOrSkipped) {
  const LeaderElector elector(client);
  auto seat = elector.try_lead("job");
  EXPECT_FALSE(elector.try_lead("job"));
  EXPECT_EQ(holds("election").held, 1U);
  seat.value().unlock();
  EXPECT_TRUE(elector.run_if_leader("job", [] {}));
  EXPECT_EQ(metrics(client).leader_terms, 2U);
  EXPECT_EQ(metrics(client).leader_skips, 1U);
}

}  // namespace
}  // namespace redgrid::test
