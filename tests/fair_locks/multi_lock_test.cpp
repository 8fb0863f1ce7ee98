#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>
#include <redgrid/locks/read_write_lock.hpp>

#include "support/failures.hpp"
#include "support/turns.hpp"

namespace redgrid::test {
namespace {

class MultiLock : public ObjectTest {
 protected:
  [[nodiscard]] std::int64_t waiting_for_b() const {
    return client.command("LLEN", "redisson_lock_queue:{" + key("b") + '}').integer();
  }
  /// Starts an acquire, and returns once it has got `a` and waits for `b`, which must be taken.
  [[nodiscard]] Future<LockGuard> stuck_between_a_and_b() const {
    LockGuard gate = a.acquire();
    auto waiting = all.async().acquire();
    EXPECT_TRUE(gate.unlock());
    EXPECT_TRUE(eventually([&] { return waiting_for_b() == 1; }));
    return waiting;
  }

  Client other = connect();
  RLock a{client, "a"};
  RFairLock b{client, "b"};
  RLock c{other, "c"};
  RMultiLock all{a, b, c};
};

TEST_F(MultiLock, HoldsEveryMemberAndIsReentrant) {
  {
    const std::scoped_lock outer(all);
    RMultiLock same{c, a, b};
    const std::scoped_lock inner(same);
    EXPECT_EQ(all.get_hold_count(), 2U);
    EXPECT_EQ(stored_keys(), (std::vector{key("a"), key("b"), key("c")}));
    EXPECT_FALSE((RMultiLock{a, b}).try_lock());
    EXPECT_FALSE((RMultiLock{a, b, RLock(client, "c")}).try_lock());
  }
  EXPECT_FALSE(all.unlock());
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(MultiLock, TakesNoneUnlessItGetsAll) {
  LockGuard rival = RFairLock(other, "b").acquire();
  EXPECT_FALSE(all.try_lock());
  EXPECT_FALSE(all.try_lock_for(50ms));
  EXPECT_EQ(stored_keys(), std::vector{key("b")});

  auto waiting = all.async().acquire();
  EXPECT_TRUE(rival.unlock());
  EXPECT_TRUE(waiting.get().unlock_async().get());
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(MultiLock, L10_OppositeOrdersDoNotDeadlock) {
  const RMultiLock forth{a, b};
  const RMultiLock back{RFairLock(other, "b"), RLock(other, "a")};
  const RMultiLock wider{c, b, RLock(other, "a")};
  expect_exclusion(std::vector{forth, back, wider, forth, back}, 20);
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(MultiLock, L10_CancellingMidwayReleasesWhatItHad) {
  const LockGuard obstacle = b.acquire();
  auto waiting = stuck_between_a_and_b();
  waiting.cancel();
  EXPECT_FAILS(Errc::cancelled, waiting.get());
  EXPECT_TRUE(eventually([&] { return !a.is_locked() && !c.is_locked() && waiting_for_b() == 0; }));
  EXPECT_TRUE(obstacle.held());
}

TEST_F(MultiLock, L10_BacksOffForSomeoneWhoLocksInAnotherOrder) {
  LockGuard obstacle = b.acquire();
  auto waiting = stuck_between_a_and_b();
  EXPECT_TRUE(a.try_acquire(1min));
  EXPECT_TRUE(obstacle.unlock());
  EXPECT_TRUE(waiting.get().held());
}

TEST_F(MultiLock, TakesAnyKindOfLock) {
  const RFencedLock fenced(client, "fenced");
  const RReadWriteLock source(client, "source");
  const RReadWriteLock copy(other, "copy");
  LockGuard guard = RMultiLock{fenced, b, source.read_lock(), copy.write_lock()}.acquire();
  EXPECT_TRUE(source.read_lock().try_acquire());
  EXPECT_FALSE(source.write_lock().try_acquire());
  EXPECT_FALSE(copy.read_lock().try_acquire());
  EXPECT_EQ(fenced.get_token(), 1);
  EXPECT_FALSE(fenced.try_lock());
  EXPECT_TRUE(guard.unlock());
  EXPECT_FALSE(fenced.is_locked());
  EXPECT_FALSE(copy.is_locked());
}

TEST_F(MultiLock, L9RefusesToUpgradeItsThreadsReadLock) {
  const RReadWriteLock catalog(client, "catalog");
  const RMultiLock upgrade{a, catalog.write_lock()};
  catalog.lock_shared();
  EXPECT_FAILS(Errc::would_deadlock, upgrade.lock());
  EXPECT_FALSE(a.is_locked());
  EXPECT_TRUE(catalog.unlock_shared());
  EXPECT_TRUE(upgrade.acquire().unlock());
}

TEST_F(MultiLock, IsLostWithAnyMember) {
  LockGuard guard = all.acquire();
  EXPECT_TRUE(c.force_unlock());
  EXPECT_FALSE(guard.held());
  EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
  EXPECT_FALSE(guard.unlock());
  EXPECT_TRUE(eventually([&] { return !a.is_locked() && !b.is_locked(); }));
}

TEST_F(MultiLock, ALeaseCoversEveryMemberAndGrowsOnEntering) {
  all.lock(Lease{20s});
  EXPECT_LE(b.remain_time_to_live(), 20s);
  all.lock(Lease{1h});
  EXPECT_GT(a.remain_time_to_live(), 50min);
  EXPECT_GT(b.remain_time_to_live(), 50min);
  EXPECT_GT(c.remain_time_to_live(), 50min);
  EXPECT_TRUE(all.unlock());
  EXPECT_TRUE(all.unlock());
}

TEST_F(MultiLock, AGuardKeepsEveryClientRunning) {
  {
    const LockGuard guard = RMultiLock{RLock(connect(), "a"), RLock(connect(), "c")}.acquire();
    EXPECT_TRUE(guard.held());
  }
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(MultiLock, AMembersErrorReleasesTheOthers) {
  client.command("SET", key("b"), "text");
  EXPECT_FAILS(Errc::wrong_type, all.lock());
  EXPECT_EQ(stored_keys(), std::vector{key("b")});
}

TEST_F(MultiLock, RefusesWhatCouldNeverBeHeld) {
  EXPECT_FAILS(Errc::invalid_argument, RMultiLock(std::vector<AnyLock>()));
  EXPECT_FAILS(Errc::invalid_argument, RMultiLock{a, b, a});
  EXPECT_FAILS(Errc::invalid_argument, RRedLock{a, b, c});
  const std::scoped_lock member(b);
  EXPECT_FAILS(Errc::would_deadlock, all.lock());
}

}  // namespace
}  // namespace redgrid::test
