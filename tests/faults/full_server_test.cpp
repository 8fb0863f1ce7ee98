// A server at its memory limit refuses what adds data, but must let go of what it has.

#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

class FullServer : public FaultTest {
 protected:
  void fill() { server.command({"CONFIG", "SET", "maxmemory", "1"}).check(); }
  void make_room() { server.command({"CONFIG", "SET", "maxmemory", "0"}).check(); }

  Client client = connect();
  RBlockingQueue<std::string> queue{client, "queue"};
};

TEST_F(FullServer, RefusesAPushAndALockCleanly) {
  fill();
  EXPECT_EQ(errc_of([&] { queue.add("a"); }), Errc::server_error);
  EXPECT_EQ(errc_of([&] { return RLock(client, "lock").acquire(); }), Errc::server_error);
  EXPECT_EQ(keys("*"), Strings());
}

TEST_F(FullServer, StillRenewsAndReleasesALock) {
  config.lock_watchdog_timeout = 1500ms;
  LockGuard guard = RLock(connect(), "lock").acquire();
  fill();
  EXPECT_TRUE(is_renewed("lock"));
  EXPECT_TRUE(guard.unlock());
  EXPECT_FALSE(exists("lock"));
}

TEST_F(FullServer, L1_StillRefusesALateAcquire) {
  const auto late = proxy.hold_request(word("take"));
  LockGuard guard = RLock(client, "lock").acquire();
  fill();
  EXPECT_TRUE(guard.unlock());
  make_room();
  ASSERT_TRUE(late.deliver());
  EXPECT_FALSE(exists("lock"));
}

TEST_F(FullServer, Q1_StillGivesOutElementsAndTakesThemBack) {
  queue.add_all({"a", "b", "c"});
  fill();
  proxy.drop_reply(word("first"));
  EXPECT_EQ(queue.poll(), "a");
  EXPECT_EQ(queue.take(), "b");
  queue.async().poll().wait();
  EXPECT_EQ(queue.read_all(), Strings{"c"});
}

TEST_F(FullServer, Q1_StillRefusesALateCopyOfAnAbandonedPop) {
  config.retry_attempts = 0;
  const RQueue<std::string> once(connect(), "queue");
  queue.add("a");
  fill();
  const auto late = proxy.hold_request(word("first"));
  EXPECT_EQ(errc_of([&] { return once.poll(); }), Errc::unreachable);
  EXPECT_EQ(once.async().size().get(), 1U);  // behind the attempt to recover it
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(list("queue"), Strings{"a"});
}

TEST_F(FullServer, Q1_TakeThatCouldNotBlockGoesOnOnceThereIsRoom) {
  fill();
  auto element = queue.async().take();
  ASSERT_TRUE(eventually([&] { return runs_of("lpop") >= 2; }));
  make_room();
  queue.add("a");
  ASSERT_TRUE(ends(element));
  EXPECT_EQ(element.get(), "a");
}

}  // namespace
}  // namespace redgrid::test
