#include <vector>

#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/multi_lock.hpp>
#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/locks/read_write_lock.hpp>
#include <redgrid/metrics.hpp>
#include <redgrid/services/leader_elector.hpp>
#include <redgrid/testing/lose_holds.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using testing::lose_holds;

class LoseHolds : public ObjectTest {
 protected:
  // The lease would outlast the rival's wait.
  void expect_lost_and_freed(const auto& lock, const auto& rivals) {
    LockGuard guard = lock.acquire(Lease{1h});
    EXPECT_EQ(lose_holds(client, "lock"), 1U);
    EXPECT_FALSE(guard.held());
    EXPECT_TRUE(guard.stop_token().stop_requested());
    auto successor = rivals.try_acquire(20s);
    EXPECT_FALSE(guard.unlock());
    EXPECT_TRUE(successor.value().unlock());
  }

  Client rival = connect();
};

TEST_F(LoseHolds, EachKindOfLockIsLostAndFreed) {
  expect_lost_and_freed(RLock(client, "lock"), RLock(rival, "lock"));
  expect_lost_and_freed(RFencedLock(client, "lock"), RLock(rival, "lock"));
  expect_lost_and_freed(RFairLock(client, "lock"), RFairLock(rival, "lock"));
  const RReadWriteLock ours(client, "lock");
  const RReadWriteLock theirs(rival, "lock");
  expect_lost_and_freed(ours.read_lock(), theirs.write_lock());
  expect_lost_and_freed(ours.write_lock(), theirs.write_lock());
  EXPECT_EQ(metrics(client).holds.at("RFairLock").lost, 1U);
}

TEST_F(LoseHolds, OnlyTheNamedObjectIsLostUnlessNoneIsNamed) {
  const RLock by_thread(client, "a");
  by_thread.lock();
  const LockGuard other = RLock(client, "b").acquire();
  EXPECT_EQ(lose_holds(client, "c"), 0U);
  EXPECT_EQ(lose_holds(rival, "a"), 0U);
  EXPECT_EQ(lose_holds(client, "a"), 1U);
  EXPECT_FALSE(by_thread.is_held_by_current_thread());
  EXPECT_TRUE(other.held());
  EXPECT_EQ(lose_holds(client), 1U);
  EXPECT_FALSE(other.held());
}

TEST_F(LoseHolds, PermitsComeBack) {
  const RPermitExpirableSemaphore semaphore(client, "permits");
  semaphore.try_set_permits(3);
  const PermitGuard one = semaphore.acquire(1, Lease{1h});
  const PermitGuard two = semaphore.acquire(2, Lease{1h});
  EXPECT_EQ(lose_holds(client, "permits"), 2U);
  EXPECT_FALSE(one.held() || two.held());
  EXPECT_TRUE(semaphore.try_acquire(3, 20s));
}

TEST_F(LoseHolds, AMultiLockIsLostThroughAMember) {
  const std::vector<AnyLock> members{RLock(client, "a"), RLock(client, "b")};
  const LockGuard guard = RMultiLock(members).acquire();
  lose_holds(client, "b");
  EXPECT_FALSE(guard.held());
  EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
}

TEST_F(LoseHolds, ALeaderLosesItsSeat) {
  const auto lose = [&] { lose_holds(client, "job"); };
  EXPECT_FAILS(Errc::lock_lost, LeaderElector(client).run_if_leader("job", lose));
  EXPECT_TRUE(LeaderElector(rival).try_lead("job", {.wait = 20s}));
}

}  // namespace
}  // namespace redgrid::test
