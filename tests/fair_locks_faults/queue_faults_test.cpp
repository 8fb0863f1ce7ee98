#include <cstdint>
#include <string>

#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using testing::Process;

class QueueFaults : public ::testing::Test {
 protected:
  static constexpr std::chrono::seconds soon{15};

  [[nodiscard]] bool has_waiters(std::int64_t count) const {
    return eventually(
        [&] { return client.command("LLEN", "redisson_lock_queue:{lock}").integer() == count; },
        soon);
  }
  [[nodiscard]] Process queue_up(int waiters) const {
    Process process({LOCK_USER, server.url(), "fair", std::to_string(waiters)}, {.piped = true});
    EXPECT_TRUE(has_waiters(waiters));
    return process;
  }

  testing::RedisServer server;
  Client client{server.url()};
  RFairLock lock{client, "lock"};
};

TEST_F(QueueFaults, L8_TwentyKilledWaitersAreSkippedTogether) {
  LockGuard guard = lock.acquire();
  Process doomed = queue_up(20);
  auto survivor = lock.async().try_acquire(soon);  // less than a second for each of the dead
  ASSERT_TRUE(has_waiters(21));
  doomed.kill();
  EXPECT_TRUE(guard.unlock());
  ASSERT_TRUE(eventually([&] { return survivor.ready(); }, soon - 2s));
  EXPECT_TRUE(survivor.get().value().unlock());
  EXPECT_EQ(client.command("DBSIZE").integer(), 0);
}

TEST_F(QueueFaults, L8_AStoppedWaiterIsSkippedAndQueuesAgain) {
  LockGuard guard = lock.acquire();
  Process sleeper = queue_up(1);
  sleeper.pause();
  EXPECT_TRUE(guard.unlock());
  guard = lock.try_acquire(soon).value();
  EXPECT_TRUE(has_waiters(0));

  sleeper.resume();
  EXPECT_TRUE(has_waiters(1));
  EXPECT_TRUE(guard.unlock());
  EXPECT_EQ(sleeper.read_line(soon), "granted");
}

TEST_F(QueueFaults, L1_ALostReplyGrantsAndReleasesOnce) {
  testing::Proxy proxy(server.port());
  const RFairLock far(Client(proxy.url()), "lock");
  const testing::Fault take = proxy.drop_reply("redisson_lock_queue");
  LockGuard guard = far.acquire();
  EXPECT_TRUE(take.triggered());
  const testing::Fault release = proxy.drop_reply("redisson_lock_queue");
  EXPECT_TRUE(guard.unlock());
  EXPECT_TRUE(release.triggered());
  EXPECT_TRUE(lock.try_acquire());
}

TEST_F(QueueFaults, L2_ALateCopyOfATakeIsRefused) {
  testing::Proxy proxy(server.port());
  const RFairLock far(Client(proxy.url()), "lock");
  const testing::HeldRequest late = proxy.hold_request("redisson_lock_queue");
  EXPECT_TRUE(far.acquire().unlock());
  ASSERT_TRUE(late.deliver());
  EXPECT_FALSE(lock.is_locked());
}

TEST_F(QueueFaults, L1_AMultiLockSurvivesALostReplyAndRefusesALateCopy) {
  testing::Proxy proxy(server.port());
  const Client far(proxy.url());
  const RMultiLock both{RLock(far, "a"), RLock(far, "b")};
  const testing::HeldRequest late = proxy.hold_request("\r\ntake\r\n");
  LockGuard guard = both.acquire();
  EXPECT_EQ(client.command("EXISTS", "a", "b").integer(), 2);
  const testing::Fault release = proxy.drop_reply("\r\nbury\r\n");
  EXPECT_TRUE(guard.unlock());
  EXPECT_TRUE(release.triggered());
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(client.command("EXISTS", "a", "b").integer(), 0);
}

TEST_F(QueueFaults, L10_AStoppedHolderOfAMultiLockLosesAllOfIt) {
  Process holder({LOCK_USER, server.url(), "multi"}, {.piped = true});
  ASSERT_EQ(holder.read_line(soon), "granted");
  holder.pause();
  auto guard = RMultiLock{RFairLock(client, "b"), RLock(client, "a")}.try_acquire(soon);
  ASSERT_TRUE(guard);
  holder.resume();
  EXPECT_EQ(holder.read_line(soon), "lost");
  holder.close_input();
  EXPECT_EQ(holder.wait(soon), 0);
  EXPECT_TRUE(guard->unlock());
}

}  // namespace
}  // namespace redgrid::test
