#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include <redgrid/queues/delayed_queue.hpp>
#include <redgrid/queues/priority_queue.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;

class JavaPriorityQueue : public InteropTest {
 protected:
  /// Java's own adds say what the order is. Then each side adds every other value.
  template <class T>
  void expect_same_order(const std::vector<T>& values, Codec codec, const Json& java_codec) {
    const RPriorityQueue<T> mixed(client, "mixed", codec);
    const java::Object their_mixed = redisson.get("getPriorityQueue", "mixed", java_codec);
    const java::Object model = redisson.get("getPriorityQueue", "model", java_codec);
    bool our_turn = true;
    for (const T& value : values) {
      model.call("add", value);
      if (our_turn) mixed.add(value);
      if (!our_turn) their_mixed.call("add", value);
      our_turn = !our_turn;
    }
    EXPECT_EQ(their_mixed.call("readAll"), model.call("readAll"));
    EXPECT_EQ(mixed.drain(), RQueue<T>(client, "model", codec).drain());
  }

  void expect_order_under_contention(const std::string& name) {
    const RPriorityQueue<int> queue(client, name);
    std::minstd_rand random(3);
    const auto draw = [&] { return static_cast<int>(random() % 100'000); };
    Numbers java_adds(300);
    std::ranges::generate(java_adds, draw);
    const java::Pending adding = redisson.get("getPriorityQueue", name).start("addAll", java_adds);
    std::size_t kept = 0;
    while (!adding.done()) {
      queue.add_all({draw(), draw()});
      ASSERT_TRUE(queue.poll().has_value());
      // Keeps the list short while Java is slow.
      if (++kept == 1000) kept -= queue.poll_many(500).size();
    }
    adding.get();
    const Numbers stored = queue.read_all();
    EXPECT_TRUE(std::ranges::is_sorted(stored));
    EXPECT_EQ(stored.size(), java_adds.size() + kept);
  }

  RPriorityBlockingQueue<int> ours{client, "{q}ranked"};
  java::Object theirs = redisson.get("getPriorityBlockingQueue", "{q}ranked");
};

TEST_F(JavaPriorityQueue, BothSidesAgreeOnNaturalOrder) {
  const std::vector<std::string> texts{"\ufffd", "b",      "\U0001f600", "B", "é",  "ab",
                                       "a",      "\ue000", "\"",         "#", "\n", "\U00010000"};
  const std::vector<std::int64_t> longs{INT64_MAX, INT64_MAX - 1, -5, 10, INT64_MIN,
                                        9,         INT64_MIN + 1};
  const std::vector<double> doubles{1e10, -2.5, 0.0, 1e-4, -0.0, 9, 10};
  expect_same_order(texts, Codec::plain, java::codec("StringCodec"));
  expect_same_order(longs, Codec::plain, java::codec("LongCodec"));
  expect_same_order(doubles, Codec::plain, java::codec("DoubleCodec"));
  for (const Codec codec : {Codec::kryo, Codec::jackson}) {
    const Json same = java::codec(codec == Codec::kryo ? "Kryo5Codec" : "JsonJacksonCodec");
    expect_same_order(texts, codec, same);
    expect_same_order(longs, codec, same);
    expect_same_order(doubles, codec, same);
  }
}

TEST_F(JavaPriorityQueue, EachSideTakesWhatTheOtherAdds) {
  auto our_take = ours.async().take();
  ASSERT_TRUE(sleeps(our_take));
  theirs.call("add", 7);
  EXPECT_EQ(woken(our_take), 7);

  const java::Pending their_take = theirs.start("take");
  ours.add_all({9, 8});
  EXPECT_EQ(woken(their_take), 8);
}

TEST_F(JavaPriorityQueue, OrderHoldsWhileJavaAddsAndCppAddsAndPolls) {
  expect_order_under_contention("{q}ranked");
}

TEST_F(JavaPriorityQueue, OrderHoldsForANameWithoutAHashTag) {
  if (config.mode == Mode::cluster)
    GTEST_SKIP() << "the key prefix puts Java's lock in another slot";
  expect_order_under_contention("ranked");
}

TEST_F(JavaPriorityQueue, JavasComparatorNeedsItsEquivalent) {
  const java::Object reverse = redisson.statics("Collections").get("reverseOrder");
  ASSERT_TRUE(theirs.call<bool>("trySetComparator", reverse));
  theirs.call("addAll", Numbers{1, 5});
  EXPECT_EQ(errc_of([&] { ours.add(3); }), Errc::not_configured);
  RPriorityQueue<int>(client, "{q}ranked", std::greater()).add_all({3, 7});
  theirs.call("add", 4);
  EXPECT_EQ(theirs.call<Numbers>("readAll"), (Numbers{7, 5, 4, 3, 1}));
}

class JavaDelayedQueue : public InteropTest {
 protected:
  [[nodiscard]] bool is_listened_to() const {
    return gets_subscriber("redisson_delay_queue_channel:{" + key("jobs") + '}');
  }

  RBlockingQueue<int> our_jobs{client, "jobs"};
  RDelayedQueue<int> ours{our_jobs};
  java::Object their_jobs = redisson.get("getBlockingQueue", "jobs");
  java::Object theirs = redisson.get("getDelayedQueue", their_jobs);
};

TEST_F(JavaDelayedQueue, JavaTransfersWhatCppOffers) {
  ours.destroy();
  ASSERT_TRUE(is_listened_to());
  ours.offer(1, Delay{1h});
  ours.offer(2, Delay{200ms});
  ours.offer(3, Delay{2h});
  EXPECT_EQ(woken(their_jobs.start("take")), 2);
  EXPECT_EQ(theirs.call<Numbers>("readAll"), (Numbers{1, 3}));
  EXPECT_TRUE(theirs.call<bool>("remove", 1));
  EXPECT_EQ(ours.read_all(), Numbers{3});
}

TEST_F(JavaDelayedQueue, CppTransfersWhatJavaOffers) {
  theirs.call("destroy");
  ASSERT_TRUE(is_listened_to());
  theirs.call("offer", 1, 3'600'000, java::millis);
  theirs.call("offer", 2, 200, java::millis);
  theirs.call("offer", 3, 7'200'000, java::millis);
  EXPECT_EQ(our_jobs.poll(soon), 2);
  EXPECT_EQ(ours.read_all(), (Numbers{1, 3}));
  EXPECT_TRUE(ours.remove(1));
  EXPECT_EQ(theirs.call<Numbers>("readAll"), Numbers{3});
}

}  // namespace
}  // namespace redgrid::test
