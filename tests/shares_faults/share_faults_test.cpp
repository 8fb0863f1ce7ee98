#include <algorithm>
#include <deque>
#include <string>
#include <tuple>
#include <utility>

#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/locks/read_write_lock.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using testing::Process;

constexpr auto ample = 20s;
// The end of a release, and a request behind it in the same command.
constexpr auto slot_handed_over = "add\r\n$1\r\n1\r\n$4\r\ntake\r\n";
constexpr auto seat_handed_over = "$1\r\n0\r\n$4\r\ntake\r\n";

/// A server of its own behind a proxy. Waiters never look again by themselves.
class ShareFaults : public ::testing::Test {
 protected:
  [[nodiscard]] Client connect() const {
    Config config = Config::from_url(proxy.url());
    config.timeout = ample;
    config.recheck_interval = 1h;
    config.reconnect_delay = {5ms, 20ms};
    config.log_sink = nullptr;
    return Client(config);
  }

  [[nodiscard]] Process start(const std::string& task) const {
    return Process({SHARE_WORKER, server.url(), "single", "", task}, {.piped = true});
  }

  [[nodiscard]] Process holder_of(const std::string& task) const {
    Process process = start(task);
    EXPECT_EQ(process.read_line(ample), "ready");
    return process;
  }

  static void expect_loss_on_resuming(Process& holder) {
    holder.resume();
    holder.write_line("go");
    EXPECT_EQ(holder.read_line(ample), "lost");
    EXPECT_EQ(holder.wait(ample), 0);
  }

  /// Waits for the first client that subscribes to the channel.
  [[nodiscard]] bool gets_subscriber(const std::string& channel) const {
    return eventually([&] { return client.command("PUBSUB", "NUMSUB", channel)[1].integer() > 0; },
                      ample);
  }

  /// Passes one permit from waiter to waiter until the fault strikes. Gives the two that are left.
  static auto pass_until(const testing::Fault& fault, auto acquire, auto release) {
    std::deque<decltype(acquire())> waiters;
    while (waiters.size() < 2) waiters.push_back(acquire());
    const auto granted = [&] {
      return std::ranges::find_if(waiters, [](const auto& one) { return one.ready(); });
    };
    for (int pass = 0; pass < 1000; ++pass) {
      if (!eventually([&] { return granted() != waiters.end() || fault.triggered(); }, ample))
        break;
      if (fault.triggered()) break;
      const auto place = granted();
      auto holder = std::move(*place);
      waiters.erase(place);
      waiters.push_back(acquire());
      release(std::move(holder));
    }
    EXPECT_TRUE(fault.triggered());
    return waiters;
  }

  [[nodiscard]] auto pass_slot_until(const testing::Fault& fault) const {
    slots.try_set_permits(1);
    return pass_until(
        fault, [this] { return slots.async().acquire(); },
        [this](Future<void> holder) {
          holder.get();
          std::ignore = slots.async().release();
        });
  }

  [[nodiscard]] auto pass_seat_until(const testing::Fault& fault) const {
    seats.try_set_permits(1);
    return pass_until(
        fault, [this] { return seats.async().acquire(); }, [](Future<PermitGuard> /*holder*/) {});
  }

  static void cancel_all(auto waiters) {
    for (auto& waiter : waiters) waiter.cancel();
    for (auto& waiter : waiters) EXPECT_FAILS(Errc::cancelled, waiter.get());
  }

  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  Client client = connect();
  RReadWriteLock lock{client, "shared"};
  RSemaphore slots{client, "shared"};
  RPermitExpirableSemaphore seats{client, "shared"};
};

TEST_F(ShareFaults, S1_AWaiterGetsTheSeatOfAKilledHolder) {
  seats.try_set_permits(1);
  Process holder = holder_of("permit");
  auto waiter = seats.async().acquire();
  ASSERT_TRUE(gets_subscriber("redisson_sc:{shared}"));
  holder.kill();
  ASSERT_TRUE(eventually([&] { return waiter.ready(); }, ample));
  EXPECT_TRUE(waiter.get().release());
  EXPECT_EQ(seats.available_permits(), 1);
}

TEST_F(ShareFaults, S2_AStoppedHolderCannotReturnAnExpiredPermit) {
  seats.try_set_permits(1);
  Process holder = holder_of("permit");
  holder.pause();
  auto guard = seats.try_acquire(ample);
  ASSERT_TRUE(guard);
  expect_loss_on_resuming(holder);
  EXPECT_EQ(seats.available_permits(), 0);
  EXPECT_TRUE(guard->release());
}

TEST_F(ShareFaults, S2_ResentCallsOfASemaphoreCountOnce) {
  slots.try_set_permits(100);
  const auto take = proxy.drop_reply("\r\ntake\r\n");
  slots.acquire(17);
  EXPECT_EQ(slots.available_permits(), 83);
  const auto release = proxy.drop_reply("\r\nadd\r\n");
  slots.release(17);
  EXPECT_EQ(slots.available_permits(), 100);
  EXPECT_TRUE(take.triggered() && release.triggered());
}

TEST_F(ShareFaults, AReleaseWithoutAnAnswerSaysThatItsOutcomeIsUnknown) {
  slots.try_set_permits(1);
  ASSERT_TRUE(slots.async().try_acquire().get());
  const auto reply = proxy.hold_reply("\r\nadd\r\n");
  EXPECT_FAILS(Errc::outcome_unknown, slots.with_timeout(500ms).async().release().get());
  reply.release();
  EXPECT_EQ(slots.available_permits(), 1);
}

TEST_F(ShareFaults, S2_ResentCallsForLeasedPermitsCountOnce) {
  seats.try_set_permits(5);
  const auto take = proxy.drop_reply("\r\ntake\r\n");
  const std::string id = seats.acquire().detach().at(0);
  PermitGuard guard = seats.acquire(2);
  EXPECT_EQ(seats.available_permits(), 2);
  const auto free = proxy.drop_reply("\r\nfree\r\n");
  EXPECT_TRUE(guard.release());
  const auto by_id = proxy.drop_reply("redgrid_receipt");
  EXPECT_TRUE(seats.release(id));
  EXPECT_EQ(seats.available_permits(), 5);
  EXPECT_TRUE(take.triggered() && free.triggered() && by_id.triggered());
}

TEST_F(ShareFaults, L2_PermitsGrantedToACancelledWaitGoBack) {
  slots.try_set_permits(2);
  const auto reply = proxy.hold_reply("redgrid_receipt");
  auto taking = slots.async().acquire(2);
  ASSERT_TRUE(reply.wait());
  taking.cancel();
  EXPECT_FAILS(Errc::cancelled, taking.get());
  reply.release();
  EXPECT_TRUE(slots.try_acquire(2, ample));
}

TEST_F(ShareFaults, L2_APermitHandedToACancelledWaitGoesBack) {
  const auto reply = proxy.hold_reply(slot_handed_over);
  cancel_all(pass_slot_until(reply));
  reply.release();
  EXPECT_TRUE(slots.try_acquire(ample));
  EXPECT_EQ(slots.available_permits(), 0);
}

TEST_F(ShareFaults, L2_ALeasedPermitHandedToACancelledWaitGoesBack) {
  const auto reply = proxy.hold_reply(seat_handed_over);
  cancel_all(pass_seat_until(reply));
  reply.release();
  EXPECT_TRUE(seats.try_acquire(ample));  // sooner than the lease ends
}

TEST_F(ShareFaults, S2_AResentHandOverCountsOnce) {
  auto waiters = pass_slot_until(proxy.drop_reply(slot_handed_over));
  ASSERT_TRUE(eventually([&] { return waiters[0].ready() || waiters[1].ready(); }, ample));
  EXPECT_EQ(slots.available_permits(), 0);
  EXPECT_NE(waiters[0].ready(), waiters[1].ready());
}

TEST_F(ShareFaults, L1_ALateCopyOfAHandOverTakesNoPermit) {
  const auto late = proxy.hold_request(seat_handed_over);
  auto waiters = pass_seat_until(late);
  ASSERT_TRUE(eventually([&] { return waiters[0].ready() || waiters[1].ready(); }, ample));
  if (!waiters[0].ready()) std::swap(waiters[0], waiters[1]);
  for (auto& waiter : waiters) EXPECT_TRUE(waiter.get().release());
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(seats.available_permits(), 1);
}

TEST_F(ShareFaults, L1_ALateCopyTakesNoPermit) {
  seats.try_set_permits(1);
  const auto late = proxy.hold_request("\r\ntake\r\n");
  EXPECT_TRUE(seats.acquire().release());
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(seats.available_permits(), 1);
}

TEST_F(ShareFaults, L1_ALateCopyTakesNeitherSide) {
  for (const std::string side : {"read", "write"}) {
    const auto late = proxy.hold_request("\r\n" + side + "\r\n");
    EXPECT_TRUE((side == "read" ? lock.read_lock() : lock.write_lock()).acquire().unlock());
    ASSERT_TRUE(late.deliver());
    EXPECT_FALSE(lock.is_locked());
  }
}

TEST_F(ShareFaults, L9_AKilledReaderDoesNotOutliveALiveOne) {
  LockGuard reading = lock.read_lock().acquire(Lease{1h});
  holder_of("read").kill();
  EXPECT_TRUE(reading.unlock());
  EXPECT_TRUE(lock.try_acquire(ample));
}

TEST_F(ShareFaults, L9_AKilledWriterStopsKeepingReadersOut) {
  const LockGuard reading = lock.read_lock().acquire();
  Process writer = start("write");
  ASSERT_TRUE(eventually([&] { return !lock.read_lock().try_acquire(); }, ample));
  writer.kill();
  auto reader = lock.read_lock().async().acquire();
  EXPECT_TRUE(eventually([&] { return reader.ready(); }, ample));
}

TEST_F(ShareFaults, L9_AStoppedHolderOfEitherSideCannotFreeTheNextWriter) {
  for (const std::string side : {"read", "write"}) {
    Process holder = holder_of(side);
    holder.pause();
    auto guard = lock.try_acquire(ample);
    ASSERT_TRUE(guard);
    expect_loss_on_resuming(holder);
    EXPECT_TRUE(guard->unlock());
  }
}

}  // namespace
}  // namespace redgrid::test
