#include <algorithm>
#include <numeric>
#include <vector>

#include <redgrid/queues/blocking_queue.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;

class JavaQueue : public InteropTest {
 protected:
  template <class Call>
  bool waits(const Call& call) const {
    return gets_blocked_client("{q}jobs") && sleeps(call);
  }

  RBlockingQueue<int> ours{client, "{q}jobs"};
  RBlockingQueue<int> our_other{client, "{q}other"};
  java::Object theirs = redisson.get("getBlockingQueue", "{q}jobs");
  java::Object their_other = redisson.get("getQueue", "{q}other");
};

TEST_F(JavaQueue, JavaPollsInTheOrderThatCppAdded) {
  const RQueue<int> plain(client, "{q}other");
  plain.add(1);
  plain.add_all({2, 3, 4, 5});
  EXPECT_EQ(their_other.call("peek"), 1);
  EXPECT_EQ(their_other.call("poll"), 1);
  EXPECT_EQ(their_other.call<Numbers>("poll", 2), (Numbers{2, 3}));
  EXPECT_TRUE(their_other.call<bool>("contains", 5));
  EXPECT_EQ(their_other.call<Numbers>("readAll"), (Numbers{4, 5}));
}

TEST_F(JavaQueue, CppPollsInTheOrderThatJavaAdded) {
  const RQueue<int> plain(client, "{q}other");
  their_other.call("offer", 1);
  their_other.call("addAll", Numbers{2, 3, 4, 5, 6});
  EXPECT_EQ(plain.peek(), 1);
  EXPECT_EQ(plain.poll(), 1);
  EXPECT_EQ(plain.poll_many(2), (Numbers{2, 3}));
  EXPECT_TRUE(plain.remove(5));
  EXPECT_EQ(plain.drain(), (Numbers{4, 6}));
  EXPECT_TRUE(their_other.call<bool>("isEmpty"));
}

TEST_F(JavaQueue, CppAddWakesJava) {
  const java::Pending taken = theirs.start("take");
  ASSERT_TRUE(waits(taken));
  ours.add(7);
  EXPECT_EQ(woken(taken), 7);
}

TEST_F(JavaQueue, JavaAddWakesCpp) {
  auto taken = ours.async().take();
  ASSERT_TRUE(waits(taken));
  theirs.call("put", 7);
  EXPECT_EQ(woken(taken), 7);
  EXPECT_EQ(theirs.call("size"), 0);
}

TEST_F(JavaQueue, CppAddWakesJavasPollFromAny) {
  const java::Pending taken = theirs.start("pollFromAny", 60'000, java::millis, "{q}other");
  ASSERT_TRUE(waits(taken));
  our_other.add(7);
  EXPECT_EQ(woken(taken), 7);
}

TEST_F(JavaQueue, JavaAddWakesCppsPollFromAny) {
  auto taken = ours.async().poll_from_any(1h, {"{q}other"});
  ASSERT_TRUE(waits(taken));
  their_other.call("add", 7);
  const auto [queue, value] = woken(taken).value();
  EXPECT_EQ(queue, "{q}other");
  EXPECT_EQ(value, 7);
}

TEST_F(JavaQueue, BothMoveTheLastElementToTheOtherHead) {
  auto moved = ours.async().poll_last_and_offer_first_to("{q}other", 1h);
  ASSERT_TRUE(waits(moved));
  theirs.call("addAll", Numbers{1, 2, 3});
  EXPECT_EQ(woken(moved), 3);
  // Java does not give this one name to its name mapper.
  EXPECT_EQ(theirs.call("pollLastAndOfferFirstTo", key("{q}other")), 2);
  EXPECT_EQ(ours.poll_last_and_offer_first_to("{q}other"), 1);
  EXPECT_EQ(their_other.call<Numbers>("readAll"), (Numbers{1, 2, 3}));
}

TEST_F(JavaQueue, ElementThatCppCannotDecodeIsLeftForJava) {
  theirs.call("addAll", java::list("text", 2));
  EXPECT_EQ(errc_of([&] { return ours.take(); }), Errc::decode_failed);
  EXPECT_TRUE(eventually([&] { return theirs.call("readAll") == java::list("text", 2); }));
}

TEST_F(JavaQueue, ConsumersOnBothSidesGetEachElementOnce) {
  const RQueue<int> seen_by_cpp(client, "seen");
  const Subscription consumer = ours.subscribe_on_elements([&](int n) { seen_by_cpp.add(n); });
  const java::Listener seen_by_java = redisson.listener("java.util.function.Consumer");
  const int java_consumer = theirs.call<int>("subscribeOnElements", seen_by_java);

  // In bursts, because a lone element goes to a Java consumer if one is idle.
  Numbers added;
  Numbers seen;
  while (seen.empty() || seen_by_cpp.empty()) {
    ASSERT_LT(added.size(), 2000) << "Java has had " << seen.size();
    Numbers burst(200);
    std::iota(burst.begin(), burst.end(), added.size());
    added.insert(added.end(), burst.begin(), burst.end());
    theirs.call("addAll", burst);
    ASSERT_TRUE(eventually(
        [&] {
          for (Json call; !(call = seen_by_java.next(0ms)).is_null();) seen.push_back(call[0]);
          return seen.size() + seen_by_cpp.size() >= added.size();
        },
        soon));
  }
  theirs.call("unsubscribe", java_consumer);
  for (const int n : seen_by_cpp) seen.push_back(n);
  std::ranges::sort(seen);
  EXPECT_EQ(seen, added);
}

TEST_F(JavaQueue, WaitersOnBothSidesGetOneElementEach) {
  auto our_turn = ours.async().take();
  ASSERT_TRUE(waits(our_turn));
  const java::Pending their_turn = theirs.start("take");
  ASSERT_TRUE(sleeps(their_turn));
  ours.add(1);
  ASSERT_TRUE(eventually([&] { return our_turn.ready() || their_turn.done(); }, soon));
  ours.add(2);
  const int cpp_got = woken(our_turn);
  EXPECT_EQ(woken(their_turn), 3 - cpp_got);
}

}  // namespace
}  // namespace redgrid::test
