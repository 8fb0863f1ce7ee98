// An ACL that denies every channel. A call either works whole, or fails and changes nothing.

#include <redgrid/redgrid.hpp>

#include "faults/fault_test.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

class DeniedChannel : public FaultTest {
 protected:
  DeniedChannel() { server.command({"ACL", "SETUSER", "default", "resetchannels"}).check(); }

  template <class Lock>
  void expect_to_open(const Lock& lock) {
    EXPECT_TRUE(lock.acquire().unlock());
    EXPECT_FALSE(lock.is_locked());
    const auto guard = lock.acquire();
    EXPECT_TRUE(lock.force_unlock());
    EXPECT_FALSE(lock.is_locked());
  }

  Client client = bystander();
};

TEST_F(DeniedChannel, LocksOpen) {
  expect_to_open(RLock(client, "plain"));
  expect_to_open(RFencedLock(client, "fenced"));
  expect_to_open(RFairLock(client, "fair"));
  expect_to_open(RReadWriteLock(client, "shared").read_lock());
  expect_to_open(RReadWriteLock(client, "shared").write_lock());
}

TEST_F(DeniedChannel, ALatchClosesAndOpens) {
  const RCountDownLatch latch(client, "latch");
  EXPECT_TRUE(latch.try_set_count(1));
  latch.count_down();
  EXPECT_TRUE(latch.try_set_count(2));
  EXPECT_TRUE(latch.del());
  EXPECT_FALSE(exists("latch"));
}

TEST_F(DeniedChannel, AWaitFailsAndHoldsNothing) {
  const RLock lock(client, "lock");
  LockGuard guard = lock.acquire();
  EXPECT_FAILS(Errc::permission_denied, RLock(bystander(), "lock").try_acquire(ample));
  EXPECT_TRUE(guard.unlock());
  EXPECT_FALSE(lock.is_locked());
}

TEST_F(DeniedChannel, PermitsAndRoomComeBack) {
  const RSemaphore semaphore(client, "semaphore");
  EXPECT_TRUE(semaphore.try_set_permits(1));
  semaphore.release();
  EXPECT_EQ(semaphore.available_permits(), 2);

  const RBoundedBlockingQueue<int> queue(client, "queue");
  EXPECT_TRUE(queue.try_set_capacity(1));
  queue.add(1);
  EXPECT_EQ(queue.poll(), 1);
  EXPECT_TRUE(queue.offer(2));
}

TEST_F(DeniedChannel, ACacheDoesWithoutItsEvents) {
  server.command({"HSET", "{cache}:redisson_options", "has-listeners", "1"}).check();
  const RMapCache<int, int> cache(client, "cache");
  EXPECT_EQ(cache.put(1, 1), std::nullopt);
  EXPECT_EQ(cache.remove(1), 1);
  EXPECT_FALSE(server.command({"ACL", "LOG"}).elements().empty());
}

TEST_F(DeniedChannel, ALocalCacheChangesNothing) {
  const RMap<int, int> stored(client, "map");
  stored.put(1, 1);
  const RLocalCachedMap<int, int> map(client, "map");
  EXPECT_FAILS(Errc::permission_denied, map.put(1, 2));
  EXPECT_FAILS(Errc::permission_denied, map.put_all({{1, 2}, {2, 2}}));
  EXPECT_FAILS(Errc::permission_denied, map.add_and_get(1, 1));
  EXPECT_FAILS(Errc::permission_denied, map.remove(1));
  EXPECT_FAILS(Errc::permission_denied, map.del());
  EXPECT_EQ(stored.size(), 1);
  EXPECT_EQ(stored.get(1), 1);
}

TEST_F(DeniedChannel, ACommitToALocalCacheChangesNothing) {
  Transaction tx(client);
  RMap<int, int>(client, "plain").in(tx).put(1, 1);
  RLocalCachedMap<int, int>(client, "map").in(tx).put(1, 1);
  EXPECT_FAILS(Errc::permission_denied, tx.commit());
  EXPECT_FALSE(exists("plain"));
  EXPECT_FALSE(exists("map"));
}

}  // namespace
}  // namespace redgrid::test
