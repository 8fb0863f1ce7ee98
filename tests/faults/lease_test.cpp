// Renewals that fail, holds that are lost, and holders that go away.

#include <thread>

#include <redgrid/locks/lock.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

class Leases : public FaultTest {
 protected:
  /// A lock whose client renews it for `length` at a time.
  RLock lock_with_lease(std::chrono::milliseconds length) {
    config.lock_watchdog_timeout = length;
    lease_word = word(std::to_string(length.count()));
    return {connect(), "lock"};
  }

  [[nodiscard]] static bool is_signalled(const std::stop_token& token) {
    return eventually([&] { return token.stop_requested(); });
  }

  /// What marks a renewal, and a take.
  std::string lease_word;
};

TEST_F(Leases, L3_RenewalGoesOnAfterACut) {
  const RLock lock = lock_with_lease(2400ms);
  const auto acquired = std::chrono::steady_clock::now();
  const LockGuard guard = lock.acquire();
  const auto unanswered = proxy.hold_reply(lease_word);
  ASSERT_TRUE(unanswered.wait());
  std::this_thread::sleep_until(acquired + 2500ms);
  EXPECT_TRUE(guard.held());
  EXPECT_TRUE(exists("lock"));
}

TEST_F(Leases, L3_RenewalGoesOnAfterAnOutageForLaterLocksToo) {
  config.lock_watchdog_timeout = 3s;
  const Client client = connect();
  const LockGuard guard = RLock(client, "lock").acquire();
  server.command({"ACL", "SETUSER", "default", "-@scripting"}).check();
  ASSERT_TRUE(eventually([&] { return !server.info("errorstat_NOPERM").empty(); }));
  proxy.close_connections();
  server.command({"ACL", "SETUSER", "default", "+@all"}).check();

  const LockGuard later = RLock(client, "later").acquire();
  EXPECT_TRUE(is_renewed("lock"));
  EXPECT_TRUE(is_renewed("later"));
  EXPECT_TRUE(guard.held() && later.held());
}

TEST_F(Leases, L3_RenewalDoesNotWaitBehindOtherCalls) {
  const RLock lock = lock_with_lease(1500ms);
  const LockGuard guard = lock.acquire();
  const auto stuck = proxy.hold_reply("EXISTS");
  const auto renewals = proxy.count_requests(lease_word);
  auto locked = lock.async().is_locked();
  EXPECT_TRUE(eventually([&] { return renewals.value() >= 2; }));
  EXPECT_FALSE(locked.ready());
  EXPECT_TRUE(guard.held());
  stuck.release();
}

TEST_F(Leases, L3_RenewalsGoInBatches) {
  config.lock_watchdog_timeout = 3s;
  const Client client = connect();
  constexpr std::int64_t count = 200;
  std::vector<Future<LockGuard>> guards;
  for (int i = 0; i < count; ++i)
    guards.push_back(RLock(client, std::to_string(i)).async().acquire());
  for (const auto& guard : guards) guard.wait();

  const auto scripts = proxy.count_requests("EVAL");
  const std::int64_t before = runs_of("pexpire");
  ASSERT_TRUE(eventually([&] { return runs_of("pexpire") >= before + count; }));
  EXPECT_LE(scripts.value(), count / 4U);
  for (auto& guard : guards) EXPECT_TRUE(guard.get().held());
}

TEST_F(Leases, L2_NoRenewalOutlivesItsHold) {
  const RLock lock = lock_with_lease(1500ms);
  LockGuard guard = lock.acquire();
  const auto late = proxy.hold_request(lease_word);
  ASSERT_TRUE(late.wait());
  EXPECT_TRUE(guard.unlock());
  server.command({"HSET", "lock", "someone", "1"}).check();
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(time_to_live("lock"), -1);
}

TEST_F(Leases, L4_CutHolderKnowsBeforeTheLeaseEnds) {
  config.shutdown_timeout = 0ms;
  const LockGuard guard = lock_with_lease(1800ms).acquire();
  // Counted from this reply's arrival, the hold would outlast the key.
  const auto renewal = proxy.hold_reply(lease_word);
  ASSERT_TRUE(renewal.wait());
  std::this_thread::sleep_for(150ms);
  renewal.release();
  proxy.cut();

  ASSERT_TRUE(vanishes("lock"));
  EXPECT_FALSE(guard.held());
  EXPECT_TRUE(is_signalled(guard.stop_token()));
  EXPECT_TRUE(log.gets("could not be renewed"));
}

TEST_F(Leases, L4_LostHoldStaysLostWhenTheServerComesBack) {
  const RLock lock = lock_with_lease(600ms);
  lock.lock();
  server.pause();
  EXPECT_TRUE(is_signalled(lock.stop_token()));
  server.resume();
  EXPECT_EQ(lock.get_hold_count(), 0U);
  EXPECT_FALSE(lock.unlock());
  EXPECT_TRUE(vanishes("lock"));
}

TEST_F(Leases, L4_HolderIsToldOfADeletionAndSparesTheNextHolder) {
  LockGuard guard = lock_with_lease(1500ms).acquire();
  server.command({"DEL", "lock"}).check();
  LockGuard theirs = RLock(bystander(), "lock").acquire();
  EXPECT_TRUE(is_signalled(guard.stop_token()));
  EXPECT_FALSE(guard.held());
  EXPECT_FALSE(guard.unlock());
  ASSERT_TRUE(eventually([&] { return !keys("*tombstone*").empty(); }));
  EXPECT_TRUE(theirs.unlock());
}

TEST_F(Leases, L4_HolderOfAFixedLeaseIsToldOfAnEviction) {
  const LockGuard guard = lock_with_lease(600ms).acquire(Lease{1h});
  server.command({"CONFIG", "SET", "maxmemory-policy", "volatile-random"}).check();
  server.command({"CONFIG", "SET", "maxmemory", "1"}).check();
  EXPECT_TRUE(is_signalled(guard.stop_token()));
  EXPECT_TRUE(log.gets("evicted"));
}

TEST_F(Leases, L4_LocalWaiterGetsALockThatItsHolderHasLost) {
  const RLock lock = lock_with_lease(600ms);
  const LockGuard guard = lock.acquire(Lease{1h});
  auto next = lock.async().acquire(Lease{1h});
  server.command({"DEL", "lock"}).check();
  ASSERT_TRUE(ends(next));
  EXPECT_FALSE(guard.held());
  EXPECT_TRUE(next.get().held());
}

TEST_F(Leases, L4_LockOfAThreadThatExitsIsLeftToExpire) {
  const RLock lock = lock_with_lease(600ms);
  std::stop_token loss;
  std::thread([&] {
    lock.lock();
    loss = lock.stop_token();
  }).join();
  EXPECT_TRUE(is_signalled(loss));
  EXPECT_TRUE(ends(lock.async().acquire(Lease{1h})));
  EXPECT_EQ(server.info("expired_keys"), "1");
}

TEST_F(Leases, K6_GuardDestroyedAfterItsLeaseSparesTheNextHolder) {
  const RLock lock(connect(), "lock");
  std::optional<LockGuard> guard = lock.acquire(Lease{brief});
  LockGuard theirs = RLock(bystander(), "lock").acquire();
  EXPECT_FALSE(guard->held());
  guard.reset();
  EXPECT_TRUE(log.gets("had been lost"));
  EXPECT_TRUE(lock.async().is_locked().get());
  EXPECT_TRUE(theirs.unlock());
}

TEST_F(Leases, K6_GuardDestroyedWhileTheServerIsAwayFreesTheLockLater) {
  const RLock lock = RLock(connect(), "lock").with_timeout(brief);
  std::optional<LockGuard> guard = lock.acquire();
  proxy.refuse_connections();
  proxy.close_connections();
  guard.reset();
  EXPECT_TRUE(log.gets("nobody saw this error"));
  EXPECT_TRUE(exists("lock"));
  proxy.heal();
  EXPECT_TRUE(vanishes("lock"));
}

TEST_F(Leases, K6_ReleaseThatNeverArrivesStillStopsRenewal) {
  config.shutdown_timeout = 0ms;
  const RLock lock = lock_with_lease(900ms).with_timeout(brief);
  LockGuard guard = lock.acquire();
  proxy.cut_existing();  // renewals would get a new connection
  EXPECT_FALSE(guard.unlock());
  EXPECT_TRUE(log.gets("not confirmed"));
  EXPECT_TRUE(eventually([&] { return server.info("expired_keys") == "1"; }));
}

}  // namespace
}  // namespace redgrid::test
