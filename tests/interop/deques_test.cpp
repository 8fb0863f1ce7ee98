#include <string>
#include <vector>

#include <redgrid/queues/blocking_deque.hpp>
#include <redgrid/queues/bounded_blocking_queue.hpp>
#include <redgrid/queues/ring_buffer.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;

class JavaDeque : public InteropTest {
 protected:
  RBlockingDeque<int> ours{client, "deque"};
  java::Object theirs = redisson.get("getBlockingDeque", "deque");
};

TEST_F(JavaDeque, BothAgreeOnTheEnds) {
  ours.add_all_first({5, 4});
  theirs.call("addFirst", 3);
  theirs.call("addLast", 6);
  ours.push(2);
  theirs.call("push", 1);
  EXPECT_EQ(theirs.call<Numbers>("readAll"), (Numbers{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(theirs.call<Numbers>("pollLast", 2), (Numbers{6, 5}));
  EXPECT_EQ(ours.poll_last_many(2), (Numbers{4, 3}));
  EXPECT_EQ(ours.pop(), 1);
  EXPECT_EQ(theirs.call("pop"), 2);
}

TEST_F(JavaDeque, CppWakesJavaAtTheTail) {
  const java::Pending taken = theirs.start("takeLast");
  ASSERT_TRUE(gets_blocked_client("deque") && sleeps(taken));
  ours.add_all({1, 2});
  EXPECT_EQ(woken(taken), 2);
}

TEST_F(JavaDeque, JavaWakesCppAtTheTail) {
  auto taken = ours.async().take_last();
  ASSERT_TRUE(gets_blocked_client("deque") && sleeps(taken));
  theirs.call("addAll", Numbers{1, 2});
  EXPECT_EQ(woken(taken), 2);
}

using JavaRingBuffer = InteropTest;

TEST_F(JavaRingBuffer, BothKeepToOneCapacity) {
  const RRingBuffer<int> ours(client, "ring");
  const java::Object theirs = redisson.get("getRingBuffer", "ring");
  EXPECT_TRUE(ours.try_set_capacity(3));
  EXPECT_FALSE(theirs.call<bool>("trySetCapacity", 9));
  ours.add_all({1, 2});
  EXPECT_EQ(theirs.call("remainingCapacity"), 1);
  theirs.call("addAll", Numbers{3, 4});
  ours.add(5);
  EXPECT_EQ(theirs.call<Numbers>("readAll"), (Numbers{3, 4, 5}));
  EXPECT_EQ(ours.read_newest(2), theirs.call<Numbers>("readNewest", 2));
  EXPECT_EQ(ours.read_oldest(2), theirs.call<Numbers>("readOldest", 2));

  theirs.call("setCapacity", 2);
  EXPECT_EQ(ours.capacity(), 2U);
  ours.add(6);
  EXPECT_EQ(ours.read_all(), (Numbers{5, 6}));
  theirs.call("delete");
  EXPECT_EQ(ours.capacity(), 0U);
}

class JavaBoundedQueue : public InteropTest {
 protected:
  template <class Call>
  bool waits_for_room(const Call& call) const {
    return gets_subscriber("redisson_sc:redisson_bqs:{" + key("bounded") + "}") && sleeps(call);
  }

  RBoundedBlockingQueue<int> ours{client, "bounded"};
  java::Object theirs = redisson.get("getBoundedBlockingQueue", "bounded");
};

TEST_F(JavaBoundedQueue, BothKeepOneCount) {
  EXPECT_TRUE(theirs.call<bool>("trySetCapacity", 3));
  EXPECT_FALSE(ours.try_set_capacity(9));
  ours.add_all({1, 2});
  EXPECT_EQ(theirs.call("remainingCapacity"), 1);
  EXPECT_TRUE(theirs.call<bool>("offer", 3));
  EXPECT_FALSE(ours.offer(0));
  EXPECT_EQ(theirs.call("poll"), 1);
  EXPECT_TRUE(ours.offer(4));
  EXPECT_FALSE(theirs.call<bool>("offer", 0));
  EXPECT_EQ(ours.drain(), (Numbers{2, 3, 4}));
  EXPECT_EQ(theirs.call("remainingCapacity"), 3);
}

TEST_F(JavaBoundedQueue, CppRemovalWakesJavasProducers) {
  ours.try_set_capacity(2);
  ours.add_all({1, 2});
  const java::Pending one = theirs.start("put", 3);
  const java::Pending two = theirs.start("offer", 3, 60'000, java::millis);
  ASSERT_TRUE(waits_for_room(one) && sleeps(two));
  EXPECT_EQ(ours.poll_many(2), (Numbers{1, 2}));
  woken(one);
  EXPECT_EQ(woken(two), true);
  EXPECT_EQ(ours.read_all(), (Numbers{3, 3}));
}

TEST_F(JavaBoundedQueue, JavasTakeWakesCppsProducer) {
  ours.try_set_capacity(1);
  ours.add(1);
  auto put = ours.async().put(2);
  ASSERT_TRUE(waits_for_room(put));
  EXPECT_EQ(theirs.call("take"), 1);
  woken(put);
  EXPECT_EQ(ours.read_all(), Numbers{2});
}

TEST_F(JavaBoundedQueue, PutsWakeTheOtherSidesConsumer) {
  ours.try_set_capacity(1);
  auto our_turn = ours.async().take();
  ASSERT_TRUE(gets_blocked_client("bounded") && sleeps(our_turn));
  theirs.call("put", 1);
  EXPECT_EQ(woken(our_turn), 1);

  const java::Pending their_turn = theirs.start("take");
  ASSERT_TRUE(gets_blocked_client("bounded") && sleeps(their_turn));
  ours.put(2);
  EXPECT_EQ(woken(their_turn), 2);
  EXPECT_EQ(ours.remaining_capacity(), 1U);
}

// Unlike take, Java's poll announces room with a plain PUBLISH, which on a cluster goes unheard.
TEST_F(JavaBoundedQueue, CppsProducerNoticesJavasPoll) {
  config.recheck_interval = 50ms;
  ours.try_set_capacity(1);
  ours.add(1);
  const RBoundedBlockingQueue<int> looking(connect(), "bounded");
  auto put = looking.async().put(2);
  ASSERT_TRUE(waits_for_room(put));
  EXPECT_EQ(theirs.call("poll"), 1);
  woken(put);
  EXPECT_EQ(ours.read_all(), Numbers{2});
}

}  // namespace
}  // namespace redgrid::test
