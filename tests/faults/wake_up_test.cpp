// Waiters whose messages go astray, and waiters that come and go.

#include <redgrid/locks/count_down_latch.hpp>
#include <redgrid/locks/lock.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

class WakeUp : public LonePathTest {
 protected:
  WakeUp() { closed_latch.try_set_count(1); }

  /// Starts a wait for the lock and one for the latch. The result says that both have succeeded.
  std::future<bool> wait_for_both() {
    const Client client = connect();
    auto locked = in_background([lock = RLock(client, "lock")] {
      return run(lock, [](const auto& view) { return view.try_acquire(ample); }).has_value();
    });
    return in_background(
        [latch = RCountDownLatch(client, "latch"), locked = std::move(locked)]() mutable {
          return run(latch, [](const auto& view) { return view.wait_for(ample); }) && locked.get();
        });
  }

  /// Waits until both have subscribed and then looked once more.
  [[nodiscard]] bool both_sleep() {
    return eventually(
        [&] { return owner_checks() >= checks_before + 2 && latch_reads.value() >= 2; });
  }

  void free_both() {
    guard.unlock();
    closed_latch.count_down();
  }

  Client other = bystander();
  LockGuard guard = RLock(other, "lock").acquire();
  std::int64_t checks_before = owner_checks();
  RCountDownLatch closed_latch{other, "latch"};
  testing::RequestCounter latch_reads = proxy.count_requests(word("latch"));
};
REDGRID_ON_EACH_PATH(WakeUp);

TEST_P(WakeUp, P3_WaitersLookAgainAfterResubscribing) {
  auto both = wait_for_both();
  ASSERT_TRUE(both_sleep());
  proxy.refuse_connections();
  proxy.close_connections();
  free_both();
  proxy.heal();
  ASSERT_TRUE(ends(both));
  EXPECT_TRUE(both.get());
}

TEST_P(WakeUp, P3_WaitersLookAgainAfterTheirFirstSubscription) {
  const auto confirmation = proxy.hold_reply(word("subscribe"));
  auto both = wait_for_both();
  ASSERT_TRUE(confirmation.wait());
  server.command({"DEL", "lock", "latch"}).check();  // with no message
  confirmation.release();
  ASSERT_TRUE(ends(both));
  EXPECT_TRUE(both.get());
}

TEST_P(WakeUp, P3_WaitersLookAgainOnATimer) {
  config.recheck_interval = 50ms;
  auto both = wait_for_both();
  ASSERT_TRUE(both_sleep());
  server.command({"DEL", "lock", "latch"}).check();
  ASSERT_TRUE(ends(both));
  EXPECT_TRUE(both.get());
}

using Waiters = FaultTest;

TEST_F(Waiters, P4_ThousandLocksWakeTheirWaitersAndLeaveNoChannel) {
  const Client holder = bystander();
  const Client client = connect();
  constexpr std::size_t count = 1000;
  const auto acquire_all = [](const Client& by) {
    std::vector<Future<LockGuard>> guards;
    for (std::size_t i = 0; i < count; ++i) {
      guards.push_back(RLock(by, std::to_string(i)).with_timeout(ample).async().acquire(Lease{1h}));
    }
    return guards;
  };
  auto held = acquire_all(holder);
  for (const auto& guard : held) guard.wait();
  auto leaving = acquire_all(client);
  ASSERT_TRUE(eventually([&] { return channels().size() == count; }, ample));

  auto joining = acquire_all(client);
  for (auto& waiter : leaving) waiter.cancel();
  for (auto& waiter : leaving) EXPECT_EQ(errc_in(waiter), Errc::cancelled);
  held.clear();
  for (auto& waiter : joining) ASSERT_TRUE(ends(waiter) && waiter.get().held());
  EXPECT_TRUE(eventually([&] { return channels().empty(); }));
  EXPECT_TRUE(vanishes("[0-9]*"));
}

TEST_F(Waiters, P4_WaiterThatJoinsDuringAnUnsubscriptionIsWoken) {
  LockGuard guard = RLock(bystander(), "lock").acquire();
  const RLock lock(connect(), "lock");
  auto leaving = lock.async().acquire();
  ASSERT_TRUE(someone_subscribes());
  const auto unsubscribed = proxy.hold_reply(word("unsubscribe"));
  leaving.cancel();
  ASSERT_TRUE(unsubscribed.wait());

  const std::int64_t before = owner_checks();
  auto joining = lock.async().acquire();
  ASSERT_TRUE(eventually([&] { return owner_checks() > before; }));
  guard.unlock();
  unsubscribed.release();
  ASSERT_TRUE(ends(joining));
  EXPECT_TRUE(joining.get().held());
  EXPECT_TRUE(eventually([&] { return channels().empty(); }));
}

TEST_F(Waiters, P4_WakeUpForAWaiterThatLeavesGoesToTheNext) {
  LockGuard guard = RLock(bystander(), "lock").acquire();
  const RLock lock(connect(), "lock");
  const std::int64_t before = owner_checks();
  auto first = lock.async().acquire();
  ASSERT_TRUE(eventually([&] { return owner_checks() == before + 2; }));
  auto second = lock.async().acquire();

  const auto grant = proxy.hold_reply(word("take"));
  guard.unlock();
  ASSERT_TRUE(grant.wait());
  first.cancel();
  EXPECT_EQ(errc_in(first), Errc::cancelled);
  grant.release();
  ASSERT_TRUE(ends(second));
  EXPECT_TRUE(second.get().held());
}

}  // namespace
}  // namespace redgrid::test
