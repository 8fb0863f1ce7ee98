#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/detail/cork.hpp>
#include <redgrid/queues/bounded_blocking_queue.hpp>
#include <redgrid/queues/ring_buffer.hpp>

#include "objects/fixture.hpp"
#include "support/collector.hpp"

namespace redgrid::test {
namespace {

using BoundedQueue = RBoundedBlockingQueue<std::string>;

struct Bounded : Fixture {
  Bounded() { queue.try_set_capacity(3); }

  /// The stored counter, which can be below zero.
  [[nodiscard]] std::string counter(std::string_view name = "{b}") const {
    const Reply stored = client.command("GET", "redisson_bqs:" + key(name));
    return stored.is_nil() ? "none" : stored.text();
  }

  BoundedQueue queue{client, "{b}"};
  BoundedQueue other{client, "{b}other"};
  BoundedQueue waiter{connect_without_rechecks(), "{b}"};
};

TEST_F(Bounded, RefusesWhatDoesNotFit) {
  EXPECT_FALSE(queue.try_set_capacity(9));
  queue.add("a");
  EXPECT_FALSE(queue.offer_all({"x", "y", "z"}));
  EXPECT_FAILS(Errc::backlog_full, queue.add_all({"x", "y", "z"}));
  EXPECT_EQ(queue.remaining_capacity(), 2U);
  EXPECT_TRUE(queue.offer_all({"b", "c"}));
  EXPECT_TRUE(queue.offer_all(Strings{}));
  EXPECT_FALSE(queue.offer("x"));
  EXPECT_FALSE(queue.offer("x", 10ms));
  EXPECT_FAILS(Errc::backlog_full, queue.add("x"));
  EXPECT_EQ(queue.read_all(), (Strings{"a", "b", "c"}));
  EXPECT_EQ(counter(), "0");
}

TEST_F(Bounded, NeedsASensibleCapacity) {
  EXPECT_FAILS(Errc::not_configured, other.offer("x"));
  EXPECT_FAILS(Errc::not_configured, other.put("x"));
  EXPECT_FAILS(Errc::not_configured, other.add_all({"x", "y"}));
  EXPECT_EQ(other.remaining_capacity(), 0U);
  EXPECT_FAILS(Errc::invalid_argument, other.try_set_capacity(0));
  EXPECT_FAILS(Errc::invalid_argument, other.try_set_capacity(SIZE_MAX));

  queue.add("a");
  client.command("SET", "redisson_bqs:" + key("{b}"), "many");
  EXPECT_FAILS(Errc::wrong_type, queue.poll());
  EXPECT_FAILS(Errc::wrong_type, queue.remaining_capacity());
  EXPECT_EQ(queue.size(), 1U);
}

TEST_F(Bounded, ElementsThatPrecedeTheCapacityCountAgainstIt) {
  RQueue<std::string>(client, "{b}other").add_all({"a", "b", "c"});
  EXPECT_EQ(other.poll(), "a");
  EXPECT_EQ(counter("{b}other"), "none");
  EXPECT_TRUE(other.try_set_capacity(5));
  EXPECT_EQ(other.remaining_capacity(), 3U);
}

TEST_F(Bounded, MergedCallsGetTheirOwnAnswersInEveryView) {
  in_each_deferred_view(queue, [](auto view, auto outcome) {
    auto set = view.try_set_capacity(2);
    std::vector<Future<bool>> offers;
    for (const char* element : {"a", "b", "x"}) offers.push_back(view.offer(element));
    auto one = view.poll();
    auto fits = view.add("c");
    auto does_not = view.add("x");
    auto rest = view.drain();
    auto room = view.remaining_capacity();
    EXPECT_TRUE(outcome(std::move(set)));
    EXPECT_TRUE(offers[0].get() && offers[1].get() && !offers[2].get());
    EXPECT_EQ(one.get(), "a");
    fits.get();
    EXPECT_FAILS(Errc::backlog_full, does_not.get());
    EXPECT_EQ(rest.get(), (Strings{"b", "c"}));
    EXPECT_EQ(room.get(), 2U);
  });
}

TEST_F(Bounded, PutsAndPopsThatGoTogetherKeepTheirOrder) {
  const auto view = queue.async();
  std::vector<Future<std::optional<std::string>>> pops;
  std::vector<Future<bool>> puts;
  {
    const detail::Cork together;
    for (const char step : std::string_view("-a--bcdx-e-")) {
      step == '-' ? pops.push_back(view.poll()) : puts.push_back(view.offer({step}, 0s));
    }
  }
  std::string outcome;
  for (auto& pop : pops) outcome += pop.get().value_or("-");
  for (auto& put : puts) outcome += put.get() ? '1' : '0';
  EXPECT_EQ(outcome, "-a-bc111101");
  EXPECT_EQ(queue.read_all(), (Strings{"d", "e"}));
  EXPECT_EQ(counter(), "1");
}

TEST_F(Bounded, EveryRemovalFreesItsRoomAndWakesAProducer) {
  const RBlockingQueue<std::string> base = queue;  // still bounded
  const auto frees = [&](const char* what, auto removal) {
    SCOPED_TRACE(what);
    while (base.offer("a")) continue;
    auto put = waiter.async().put("b");
    ASSERT_TRUE(keeps_waiting(put));
    static_cast<void>(removal());
    ASSERT_TRUE(ends(put));
    put.get();
    EXPECT_EQ(queue.size() + queue.remaining_capacity(), 3U);
  };
  frees("remove", [&] { return base.remove("a"); });
  frees("poll", [&] { return base.poll(); });
  frees("take", [&] { return base.take(); });
  frees("poll_many", [&] { return base.poll_many(2); });
  frees("drain", [&] { return base.drain(); });
  frees("clear", [&] { base.clear(); });
  frees("poll_from_any", [&] { return other.poll_from_any(patience, {"{b}"}); });
  frees("move", [&] { return base.poll_last_and_offer_first_to("{b}other"); });
  frees("waiting move", [&] { return base.take_last_and_offer_first_to("{b}other"); });
  EXPECT_EQ(counter("{b}other"), "none");
  EXPECT_FALSE(queue.remove("absent"));
  EXPECT_EQ(counter(), "0");

  const Collector<std::string> heard;
  const Subscription feed = base.subscribe_on_elements(heard.adder());
  EXPECT_EQ(heard.first(3).size(), 3U);
  EXPECT_EQ(counter(), "3");
}

TEST_F(Bounded, AnElementThatGoesBackTakesItsRoomAgain) {
  queue.add_all({"a", "b", "c"});
  EXPECT_FAILS(Errc::decode_failed, RBoundedBlockingQueue<int>(client, "{b}").poll_many(2));
  EXPECT_TRUE(eventually([&] { return queue.size() == 3; }));
  EXPECT_EQ(counter(), "0");
  {
    auto dropped = queue.async().take();
    dropped.wait();
    queue.add("d");
  }
  EXPECT_TRUE(eventually([&] { return queue.read_all() == Strings{"a", "b", "c", "d"}; }));
  EXPECT_EQ(counter(), "-1");
  EXPECT_EQ(queue.remaining_capacity(), 0U);
  EXPECT_EQ(queue.poll(), "a");
  EXPECT_FALSE(queue.offer("x"));
  queue.clear();
  EXPECT_EQ(counter(), "3");
}

TEST_F(Bounded, AMoveNeedsRoomInABoundedDestination) {
  other.try_set_capacity(1);
  queue.add_all({"a", "b", "c"});
  EXPECT_EQ(queue.poll_last_and_offer_first_to("{b}"), "c");
  EXPECT_EQ(queue.poll_last_and_offer_first_to("{b}other"), "b");
  EXPECT_EQ(queue.poll_last_and_offer_first_to("{b}other"), std::nullopt);
  EXPECT_EQ(queue.poll_last_and_offer_first_to("{b}other", 10ms), std::nullopt);

  auto moved = waiter.async().take_last_and_offer_first_to("{b}other");
  ASSERT_TRUE(keeps_waiting(moved));
  EXPECT_EQ(other.poll(), "b");
  ASSERT_TRUE(ends(moved));
  EXPECT_EQ(moved.get(), "a");
  EXPECT_EQ(counter(), "2");
  EXPECT_EQ(counter("{b}other"), "0");
}

TEST_F(Bounded, AStoppedPutAddsNothingAndHoldsNobodyUp) {
  EXPECT_FAILS(Errc::cancelled, queue.put("x", stopped_token()));
  queue.add_all({"a", "b", "c"});
  auto cancelled = waiter.async().put("x");
  auto patient = waiter.async().offer("d", patience);
  ASSERT_TRUE(keeps_waiting(patient));
  cancelled.cancel();
  EXPECT_FAILS(Errc::cancelled, cancelled.get());
  EXPECT_EQ(queue.poll(), "a");
  EXPECT_TRUE(patient.get());
  EXPECT_EQ(queue.read_all(), (Strings{"b", "c", "d"}));
}

TEST_F(Bounded, TheCapacityIsRenamedExpiredAndDeletedWithTheList) {
  queue.add("a");
  queue.rename("{b}other");
  EXPECT_EQ(counter(), "none");
  EXPECT_EQ(counter("{b}other"), "2");

  EXPECT_TRUE(other.expire(Ttl{1h}));
  EXPECT_GT(pttl("redisson_bqs:" + key("{b}other")), 0);
  other.clear();
  other.add("b");
  EXPECT_GT(pttl(key("{b}other")), 0);

  EXPECT_TRUE(other.del());
  EXPECT_TRUE(eventually([&] { return stored_keys().empty(); }));
}

TEST_F(Bounded, AnEmptyQueueWithACapacityExistsAndCanExpire) {
  EXPECT_TRUE(queue.exists());
  EXPECT_TRUE(queue.expire(Ttl{1h}));
  EXPECT_GT(queue.remain_time_to_live(), 0ms);
  EXPECT_TRUE(queue.clear_expire());
  EXPECT_EQ(queue.remain_time_to_live(), std::nullopt);
  EXPECT_TRUE(queue.expire_at(std::chrono::system_clock::time_point() + 1s));
  EXPECT_FALSE(queue.exists());
  EXPECT_FALSE(queue.expire(Ttl{1h}));
  EXPECT_FAILS(Errc::invalid_argument, queue.rename("{b}other"));
}

TEST_F(Bounded, AnEmptyQueueWithACapacityHoldsItsNameAndCanBeRenamed) {
  other.try_set_capacity(9);
  other.add("old");
  EXPECT_FALSE(other.renamenx("{b}"));
  queue.rename("{b}other");
  EXPECT_FALSE(queue.exists());
  EXPECT_TRUE(other.empty());
  EXPECT_EQ(other.remaining_capacity(), 3U);
}

TEST_F(Bounded, TakesMoreElementsThanLuaCanUnpack) {
  other.try_set_capacity(10'000);
  other.add_all(Strings(9'000, "x"));
  EXPECT_EQ(other.remaining_capacity(), 1'000U);
  EXPECT_EQ(other.drain().size(), 9'000U);
  EXPECT_EQ(other.remaining_capacity(), 10'000U);
}

TEST_F(Bounded, ManyProducersAndConsumersLoseNothing) {
  constexpr int each = 100;
  const BoundedQueue second(connect_without_rechecks(), "{b}");
  const Collector<std::string> taken;
  in_parallel(12, [&](int thread) {
    const BoundedQueue& mine = thread % 3 == 0 ? second : waiter;
    for (int i = 0; i < each; ++i) {
      thread < 6 ? mine.put(std::to_string(thread * each + i)) : taken.add(mine.take());
      EXPECT_LE(queue.size(), 3U);
    }
  });
  Strings all = taken.items();
  std::ranges::sort(all);
  EXPECT_EQ(std::ranges::adjacent_find(all), all.end());
  EXPECT_TRUE(queue.empty());
  EXPECT_EQ(counter(), "3");
}

struct Ring : Fixture {
  RRingBuffer<std::string> ring{client, "{r}"};
};

TEST_F(Ring, KeepsTheNewestElements) {
  EXPECT_FAILS(Errc::not_configured, ring.add("x"));
  EXPECT_FAILS(Errc::invalid_argument, ring.set_capacity(0));
  EXPECT_EQ(ring.capacity(), 0U);
  EXPECT_TRUE(ring.try_set_capacity(3));
  EXPECT_FALSE(ring.try_set_capacity(9));
  EXPECT_EQ(client.command("GET", "redisson_rb:" + key("{r}")).text(), "3");

  ring.add("a");
  EXPECT_EQ(ring.remaining_capacity(), 2U);
  ring.add_all(Strings(9'000, "b"));
  EXPECT_TRUE(ring.offer("c"));
  RQueue<std::string>(ring).add("d");
  EXPECT_EQ(ring.read_all(), (Strings{"b", "c", "d"}));
  EXPECT_EQ(ring.read_oldest(2), (Strings{"b", "c"}));
  EXPECT_EQ(ring.read_newest(2), (Strings{"c", "d"}));
  EXPECT_EQ(ring.read_newest(SIZE_MAX).size(), 3U);
  EXPECT_EQ(ring.read_newest(0), Strings{});
  EXPECT_EQ(ring.peek_last(), "d");

  ring.set_capacity(2);
  EXPECT_EQ(ring.read_all(), (Strings{"c", "d"}));
  ring.clear();
  EXPECT_EQ(ring.capacity(), 2U);
  EXPECT_TRUE(ring.del());
  EXPECT_EQ(stored_keys(), Strings{});
}

TEST_F(Ring, WorksInEveryView) {
  in_each_deferred_view(ring, [](auto view, auto outcome) {
    auto set = view.try_set_capacity(2);
    for (const char* element : {"a", "b", "c"}) static_cast<void>(view.add(element));
    EXPECT_EQ(outcome(view.drain()), (Strings{"b", "c"}));
    EXPECT_TRUE(set.get());
  });
}

TEST_F(Ring, ElementsGoBackUnlessNewerOnesHaveDisplacedThem) {
  ring.set_capacity(3);
  ring.add_all({"a", "b", "c"});
  {
    auto dropped = ring.async().poll_many(2);
    dropped.wait();
    ring.add("d");
  }
  EXPECT_TRUE(eventually([&] { return ring.read_all() == Strings{"b", "c", "d"}; }));
}

TEST_F(Ring, ExistsWhileItHasACapacity) {
  ring.set_capacity(3);
  EXPECT_TRUE(ring.exists());
  EXPECT_TRUE(ring.renamenx("{r}other"));
  EXPECT_FALSE(ring.exists());
  EXPECT_EQ(RRingBuffer<std::string>(client, "{r}other").capacity(), 3U);
}

TEST_F(Ring, KeepsItsExpiryWhenEmptiedOrResized) {
  ring.set_capacity(3);
  ring.add("a");
  ring.expire(Ttl{1h});
  ring.clear();
  ring.set_capacity(2);
  ring.add("b");
  EXPECT_GT(pttl(key("{r}")), 0);
}

}  // namespace
}  // namespace redgrid::test
