#include <atomic>
#include <mutex>
#include <shared_mutex>

#include <redgrid/locks/read_write_lock.hpp>

#include "shares/share_test.hpp"

namespace redgrid::test {
namespace {

class ReadWriteLock : public ShareTest {
 protected:
  [[nodiscard]] bool is_claimed() const {
    return client.command("EXISTS", "redgrid_rwlock_claim:{" + key("lock") + '}').integer() == 1;
  }

  RReadWriteLock ours{patient(), "lock"};
  RReadWriteLock theirs{patient(), "lock"};
};

TEST_F(ReadWriteLock, ReadersShareAndAWriterExcludes) {
  {
    const std::shared_lock reading(ours);
    const std::shared_lock too(theirs, 1s);
    EXPECT_TRUE(too.owns_lock());
    EXPECT_TRUE(ours.is_locked() && ours.read_lock().is_locked());
    EXPECT_FALSE(ours.write_lock().is_locked());
    EXPECT_FALSE(ours.async().write_lock().try_acquire().get());
  }
  {
    const std::scoped_lock writing(ours);
    EXPECT_FALSE(theirs.try_lock_shared());
    EXPECT_FALSE(theirs.try_lock_shared_until(std::chrono::steady_clock::now() + 10ms));
    EXPECT_FALSE(theirs.try_lock());
    EXPECT_TRUE(theirs.write_lock().is_locked());
    EXPECT_FALSE(theirs.read_lock().is_locked());
  }
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(ReadWriteLock, AReadersWaitCanBeStopped) {
  const LockGuard writing = theirs.acquire();
  std::stop_source source;
  source.request_stop();
  const std::stop_token stop = source.get_token();
  EXPECT_FAILS(Errc::cancelled, ours.lock_shared(stop));
  EXPECT_FAILS(Errc::cancelled, ours.try_lock_shared_for(1h, stop));
  EXPECT_FAILS(Errc::cancelled,
               ours.try_lock_shared_until(std::chrono::steady_clock::now() + 1h, stop));
}

TEST_F(ReadWriteLock, AThreadThatForcesItOpenCannotEnterAgain) {
  ours.lock();
  EXPECT_TRUE(ours.force_unlock());
  const LockGuard rival = theirs.async().write_lock().acquire().get();
  EXPECT_FALSE(ours.try_lock());
}

TEST_F(ReadWriteLock, EachSideIsReentrantAndOnlyItsHolderUnlocksIt) {
  ours.lock_shared();
  ours.read_lock().lock();
  EXPECT_EQ(ours.read_lock().get_hold_count(), 2);
  EXPECT_FALSE(ours.unlock());
  EXPECT_FALSE(theirs.unlock_shared());
  EXPECT_TRUE(ours.unlock_shared());
  EXPECT_FALSE(theirs.try_lock());
  EXPECT_TRUE(ours.unlock_shared());

  ours.lock();
  ours.write_lock().lock();
  EXPECT_EQ(ours.get_hold_count(), 2);
  EXPECT_FALSE(ours.unlock_shared());
  EXPECT_TRUE(ours.unlock() && ours.unlock());
  EXPECT_FALSE(ours.is_locked());
}

TEST_F(ReadWriteLock, DowngradePassesLocalWaitersAndWakesReaders) {
  ours.lock();
  auto reader = theirs.read_lock().async().acquire();
  auto local = ours.read_lock().async().acquire();
  ASSERT_TRUE(waits(reader) && waits(local));
  EXPECT_FAILS(Errc::would_deadlock, ours.read_lock().acquire());
  ours.lock_shared();
  EXPECT_TRUE(ours.read_lock().is_locked());
  EXPECT_TRUE(ours.unlock());
  EXPECT_TRUE(woken(reader).unlock());
  EXPECT_TRUE(woken(local).unlock());
  EXPECT_FALSE(theirs.try_lock());
  EXPECT_TRUE(ours.unlock_shared());
  EXPECT_TRUE(theirs.try_acquire());
}

TEST_F(ReadWriteLock, AWriterThatStopsReadingStillWrites) {
  ours.lock();
  ours.lock_shared();
  EXPECT_TRUE(ours.unlock_shared());
  EXPECT_FALSE(theirs.try_lock_shared());
  EXPECT_TRUE(ours.unlock());
}

TEST_F(ReadWriteLock, L9_AnUpgradeFailsAndChangesNothing) {
  const std::shared_lock reading(ours);
  const auto before = stored_keys();
  EXPECT_FAILS(Errc::would_deadlock, ours.lock());
  EXPECT_FAILS(Errc::would_deadlock, ours.write_lock().acquire());
  EXPECT_FALSE(ours.try_lock_for(1h));
  EXPECT_EQ(stored_keys(), before);
  EXPECT_TRUE(ours.read_lock().is_held_by_current_thread());
}

TEST_F(ReadWriteLock, L9_AWriterGetsATurnAmongReadersThatOverlap) {
  for (const RReadWriteLock& writer : {ours, theirs}) {
    // It lets go only when it has the next hold or has been refused, so the lock is never free.
    std::optional<LockGuard> reading = ours.read_lock().acquire();
    auto writing = writer.async().acquire();
    ASSERT_TRUE(eventually([&] {
      reading = ours.read_lock().try_acquire();
      return !reading;
    }));
    EXPECT_TRUE(woken(writing).unlock());
  }
}

TEST_F(ReadWriteLock, AWriterThatGivesUpLetsReadersIn) {
  const LockGuard reading = ours.read_lock().acquire();
  auto writer = theirs.async().acquire();
  ASSERT_TRUE(eventually([&] { return is_claimed(); }));
  auto reader = ours.read_lock().async().acquire();
  ASSERT_TRUE(waits(reader));
  writer.cancel();
  EXPECT_FAILS(Errc::cancelled, writer.get());
  EXPECT_TRUE(woken(reader).held());
  EXPECT_TRUE(log.text().empty());
}

TEST_F(ReadWriteLock, EachReaderHasItsOwnLease) {
  LockGuard lasting = ours.read_lock().acquire(Lease{1h});
  LockGuard brief = theirs.read_lock().acquire(Lease{1min});
  EXPECT_GT(ours.remain_time_to_live(), 50min);
  EXPECT_TRUE(lasting.unlock());
  EXPECT_LE(ours.remain_time_to_live(), 1min);

  const LockGuard expiring = ours.read_lock().acquire(Lease{500ms});
  EXPECT_TRUE(brief.unlock());
  EXPECT_TRUE(theirs.try_acquire(20s));
  EXPECT_FALSE(expiring.held());
}

TEST_F(ReadWriteLock, BothSidesAreRenewedAndLearnOfALoss) {
  const RReadWriteLock lock(with_short_lease(), "lock");
  for (const RLockSide& side : {lock.read_lock(), lock.write_lock()}) {
    LockGuard guard = side.acquire();
    EXPECT_TRUE(rises([&] { return lock.remain_time_to_live(); }));
    EXPECT_TRUE(theirs.force_unlock());
    EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
    EXPECT_FALSE(guard.unlock());
  }
}

TEST_F(ReadWriteLock, ForcingOneSideLeavesTheOther) {
  const LockGuard reading = ours.read_lock().acquire();
  EXPECT_FALSE(theirs.write_lock().force_unlock());
  EXPECT_TRUE(theirs.read_lock().force_unlock());
  const LockGuard writing = ours.acquire();
  auto reader = theirs.read_lock().async().acquire();
  ASSERT_TRUE(waits(reader));
  EXPECT_FALSE(theirs.read_lock().force_unlock());
  EXPECT_TRUE(theirs.write_lock().force_unlock());
  EXPECT_TRUE(woken(reader).held());
}

TEST_F(ReadWriteLock, ThreadsOfTwoClientsNeverMeetAWriter) {
  constexpr int writer = 1000;
  std::atomic<int> inside = 0;
  on_threads(16, [&](int thread) {
    const RReadWriteLock& lock = thread % 2 == 0 ? ours : theirs;
    for (int round = 0; round < 50; ++round) {
      const bool writes = (thread + round) % 5 == 0;
      LockGuard guard = (writes ? lock.write_lock() : lock.read_lock()).acquire();
      EXPECT_LT(inside.fetch_add(writes ? writer : 1), writes ? 1 : writer);
      EXPECT_TRUE(lock.is_locked());
      inside -= writes ? writer : 1;
      EXPECT_TRUE(guard.unlock());
    }
  });
  EXPECT_FALSE(ours.is_locked());
}

}  // namespace
}  // namespace redgrid::test
