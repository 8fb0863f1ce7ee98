#include <redgrid/locks/count_down_latch.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

// Java waits with `await`, because Redisson 4.8's `awaitAsync` now and then never ends.
class JavaLatch : public InteropTest {
 protected:
  template <class Call>
  bool waits(const Call& call) const {
    return gets_subscriber("redisson_countdownlatch__channel__{" + key("latch") + '}') &&
           sleeps(call);
  }

  RCountDownLatch ours{client, "latch"};
  java::Object theirs = redisson.get("getCountDownLatch", "latch");
};

TEST_F(JavaLatch, BothCountTheSameLatchDown) {
  EXPECT_TRUE(ours.try_set_count(3));
  EXPECT_FALSE(theirs.call<bool>("trySetCount", 9));
  theirs.call("countDown");
  EXPECT_EQ(ours.get_count(), 2);
  ours.count_down();
  EXPECT_EQ(theirs.call("getCount"), 1);
  ours.count_down();
  EXPECT_TRUE(theirs.call<bool>("trySetCount", 5));
  EXPECT_FALSE(ours.try_set_count(9));
  EXPECT_EQ(ours.get_count(), 5);
}

TEST_F(JavaLatch, CppWakesEveryJavaWaiterAtZero) {
  theirs.call("trySetCount", 2);
  const java::Pending first = theirs.start("await");
  const java::Pending second = theirs.start("await", 60'000, java::millis);
  ASSERT_TRUE(waits(first));
  ours.count_down();
  EXPECT_TRUE(sleeps(second));
  ours.count_down();
  woken(first);
  EXPECT_EQ(woken(second), true);
}

TEST_F(JavaLatch, JavaWakesEveryCppWaiterAtZero) {
  ours.try_set_count(2);
  auto first = ours.async().wait();
  auto second = ours.async().wait_for(1h);
  ASSERT_TRUE(waits(first));
  theirs.call("countDown");
  EXPECT_TRUE(sleeps(second));
  theirs.call("countDown");
  woken(first);
  EXPECT_TRUE(woken(second));
}

TEST_F(JavaLatch, MergedCountDownsPastZeroWakeJava) {
  theirs.call("trySetCount", 70);
  const java::Pending opened = theirs.start("await");
  ASSERT_TRUE(waits(opened));
  Batch batch(client);
  for (int i = 0; i < 100; ++i) ours.in(batch).count_down();
  batch.execute();
  woken(opened);
  EXPECT_TRUE(theirs.call<bool>("trySetCount", 1));
}

TEST_F(JavaLatch, CppDeletionWakesJava) {
  theirs.call("trySetCount", 5);
  const java::Pending opened = theirs.start("await");
  ASSERT_TRUE(waits(opened));
  EXPECT_TRUE(ours.del());
  woken(opened);
}

TEST_F(JavaLatch, JavaDeletionWakesCpp) {
  ours.try_set_count(5);
  auto opened = ours.async().wait();
  ASSERT_TRUE(waits(opened));
  EXPECT_TRUE(theirs.call<bool>("delete"));
  woken(opened);
}

TEST_F(JavaLatch, CountOfZeroLeavesJavaFreeToSetOne) {
  EXPECT_TRUE(ours.try_set_count(0));
  EXPECT_TRUE(theirs.call<bool>("trySetCount", 1));
}

}  // namespace
}  // namespace redgrid::test
