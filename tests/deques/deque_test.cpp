#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/queues/blocking_deque.hpp>

#include "objects/fixture.hpp"
#include "support/collector.hpp"

namespace redgrid::test {
namespace {

using enum QueueEnd;

struct Deque : Fixture {
  RBlockingDeque<std::string> deque{connect_without_rechecks(), "{d}"};
  RDeque<std::string> peer{client, "{d}"};
  RDeque<std::string> other{client, "{d}other"};
};

TEST_F(Deque, HasItsHeadOnTheLeft) {
  EXPECT_EQ(peer.add_first_if_exists("x"), 0U);
  EXPECT_EQ(peer.add_last_if_exists("x"), 0U);
  peer.add_all_first({"d", "c"});
  peer.add_all_first(Strings{});
  deque.put_first("b");
  deque.put_last("e");
  EXPECT_EQ(peer.add_first_if_exists("a"), 5U);
  EXPECT_EQ(peer.add_last_if_exists("f"), 6U);
  EXPECT_EQ(texts(client.command("LRANGE", key("{d}"), 0, -1)),
            (Strings{"a", "b", "c", "d", "e", "f"}));
  EXPECT_EQ(peer.poll_last_many(2), (Strings{"f", "e"}));
  EXPECT_EQ(peer.poll_first_many(2), (Strings{"a", "b"}));
  EXPECT_EQ(peer.poll_last_many(0), Strings{});
  const RDeque<std::string> converted = deque;
  EXPECT_EQ(converted.read_all(), (Strings{"c", "d"}));
}

TEST_F(Deque, BehavesLikeAStandardDeque) {
  std::mt19937 random(7);
  std::deque<std::string> model;
  const auto end_of = [&](QueueEnd end, bool remove) -> std::optional<std::string> {
    if (model.empty()) return std::nullopt;
    const auto place = end == first ? model.begin() : model.end() - 1;
    std::string element = *place;
    if (remove) model.erase(place);
    return element;
  };
  for (int step = 0; step < 300; ++step) {
    const std::string element = std::to_string(random() % 4);
    const auto found = std::find(model.rbegin(), model.rend(), element);
    switch (random() % 6) {
      case 0:
        peer.push(element);
        model.push_front(element);
        break;
      case 1:
        ASSERT_TRUE(peer.offer_first(element));
        model.push_front(element);
        break;
      case 2:
        ASSERT_TRUE(peer.offer_last(element));
        model.push_back(element);
        break;
      case 3:
        ASSERT_EQ(peer.pop(), end_of(first, true));
        break;
      case 4:
        ASSERT_EQ(peer.poll_last(), end_of(last, true));
        break;
      default:
        ASSERT_EQ(peer.remove_last_occurrence(element), found != model.rend());
        if (found != model.rend()) model.erase(found.base() - 1);
    }
    ASSERT_EQ(peer.peek_first(), end_of(first, false));
    ASSERT_EQ(peer.peek_last(), end_of(last, false));
  }
  EXPECT_EQ(peer.read_all(), Strings(model.begin(), model.end()));
}

TEST_F(Deque, MergedCallsKeepTheirOrderInEveryView) {
  in_each_deferred_view(peer, [](auto view, auto outcome) {
    for (const char* element : {"c", "b", "a"}) static_cast<void>(view.add_first(element));
    auto one = view.poll_last();
    auto two = view.poll_last();
    auto moved = view.move(first, "{d}other", last);
    auto none = view.poll_last();
    EXPECT_EQ(outcome(std::move(one)), "c");
    EXPECT_EQ(two.get(), "b");
    EXPECT_EQ(moved.get(), "a");
    EXPECT_EQ(none.get(), std::nullopt);
  });
}

TEST_F(Deque, UnclaimedElementsReturnToTheTail) {
  const Strings elements{"1", "2", "x", "4"};
  peer.add_all(elements);
  EXPECT_FAILS(Errc::decode_failed, RDeque<int>(client, "{d}").poll_last_many(3));
  EXPECT_TRUE(eventually([&] { return peer.read_all() == elements; }));
  deque.async().take_last().wait();
  EXPECT_TRUE(eventually([&] { return peer.read_all() == elements; }));
}

TEST_F(Deque, WaitsAtEitherEnd) {
  EXPECT_EQ(deque.poll_last(10ms), std::nullopt);
  const StopSoon stop;
  EXPECT_FAILS(Errc::cancelled, deque.take_last(stop.token()));
  auto tail = deque.async().take_last();
  ASSERT_TRUE(keeps_waiting(tail));
  peer.add_all({"a", "b", "c", "d"});
  EXPECT_EQ(tail.get(), "d");
  EXPECT_EQ(deque.take_first(), "a");
  EXPECT_EQ(deque.poll_last(patience), "c");
  EXPECT_EQ(deque.poll_first(patience), "b");

  auto any = deque.async().poll_last_from_any(patience, {"{d}other"});
  ASSERT_TRUE(keeps_waiting(any));
  other.add_all({"e", "f"});
  const auto found = any.get().value();
  EXPECT_EQ(found.queue, "{d}other");
  EXPECT_EQ(found.value, "f");
  EXPECT_EQ(deque.poll_first_from_any(patience, {"{d}other"}).value().value, "e");
}

TEST_F(Deque, MovesBetweenAnyEnds) {
  other.add("x");
  auto moved = deque.async().move(first, "{d}other", last, patience);
  ASSERT_TRUE(keeps_waiting(moved));
  peer.add_all({"a", "b", "c", "d"});
  EXPECT_EQ(moved.get(), "a");
  EXPECT_EQ(deque.move(first, "{d}other", first), "b");
  EXPECT_EQ(deque.move(last, "{d}other", last), "d");
  EXPECT_EQ(deque.take_last_and_offer_first_to("{d}other"), "c");
  EXPECT_EQ(other.read_all(), (Strings{"c", "b", "x", "a", "d"}));
}

TEST_F(Deque, FeedsASubscriberFromEitherEnd) {
  const Collector<std::string> heard;
  peer.add_all({"a", "b"});
  {
    const Subscription feed = deque.subscribe_on_last_elements(heard.adder());
    EXPECT_EQ(heard.first(2), (Strings{"b", "a"}));
  }
  peer.add_all({"c", "d"});
  const Subscription feed = deque.subscribe_on_first_elements(heard.adder());
  EXPECT_EQ(heard.first(4), (Strings{"b", "a", "c", "d"}));
}

TEST_F(Deque, K5_TheLastCallbackThreadCanEndASubscriberThatWaitsForIt) {
  config.max_callback_threads = 2;
  const RBlockingDeque<std::string> starved(connect(), "{d}");
  const Collector<std::string> heard;
  Subscription feed = starved.subscribe_on_last_elements(heard.adder());
  std::atomic<int> occupied{0};
  std::atomic<bool> ended{false};
  starved.async().size().then([&](const auto& /*size*/) {
    ++occupied;
    EXPECT_TRUE(eventually([&] { return ended.load(); }));
    --occupied;
  });
  ASSERT_TRUE(eventually([&] { return occupied == 1; }));
  starved.async().size().then([&](const auto& /*size*/) {
    peer.add("a");
    EXPECT_TRUE(eventually([&] { return peer.empty(); }));
    std::this_thread::sleep_for(20ms);  // lets the element reach the pool's queue
    feed.unsubscribe();
    EXPECT_TRUE(eventually([&] { return peer.size() == 1; }));
    ended = true;
  });
  ASSERT_TRUE(eventually([&] { return ended && occupied == 0; }, patience));
  EXPECT_EQ(heard.items(), Strings{});
}

}  // namespace
}  // namespace redgrid::test
