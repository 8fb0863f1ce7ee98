#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <ranges>
#include <set>
#include <stdexcept>

#include <redgrid/queues/blocking_queue.hpp>

#include "objects/fixture.hpp"
#include "support/collector.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;

Numbers up_to(int count) {
  Numbers numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

struct Queue : Fixture {
  RQueue<int> queue{client, "{q}"};

  [[nodiscard]] Strings stored() const {
    return texts(client.command("LRANGE", key("{q}"), 0, -1));
  }
  /// Putting back is not waited for.
  [[nodiscard]] bool comes_to_hold(const Strings& elements) const {
    return eventually([&] { return stored() == elements; });
  }
};

TEST_F(Queue, IsOneListThatIsFilledAtTheRightAndPolledAtTheLeft) {
  queue.add_all({1, 2});
  client.command("RPUSH", key("{q}"), "3");
  EXPECT_EQ(stored(), (Strings{"1", "2", "3"}));
  EXPECT_EQ(queue.poll(), 1);
  EXPECT_TRUE(eventually([&] { return stored_keys() == Strings{key("{q}")}; }));

  RQueue<int>(client, "{q}", Codec::kryo).add(1);
  EXPECT_EQ(stored().back(), "\x02\x02");
}

TEST_F(Queue, ElementsMayBeEmptyBinaryOrLarge) {
  const RQueue<std::string> bytes(client, "{q}");
  const Strings elements{"", std::string("\0\xff\r\n", 4), std::string(2'000'000, '\xc1')};
  bytes.add_all(elements);
  for (const std::string& element : elements) EXPECT_TRUE(bytes.poll() == element);
}

TEST_F(Queue, AddsWhatConvertsToAnElementAsItIs) {
  // Braces would make a list that holds the number.
  struct Loose {
    Loose(int number) : text(std::to_string(number)) {}
    Loose(std::initializer_list<int> /*numbers*/) : text("a list") {}
    std::string text;
  };
  struct LooseCodec {
    static std::string encode(const Loose& value) { return value.text; }
    static Loose decode(std::string_view /*bytes*/) { return 0; }
  };
  RQueue<Loose>(client, "{q}", LooseCodec()).add_all(Numbers{1});
  RQueue<std::string>(client, "{q}").add_all(std::array<std::string_view, 1>{"a"});
  EXPECT_EQ(stored(), (Strings{"1", "a"}));
}

TEST_F(Queue, BulkCallsAndIterationHaveNoSmallLimit) {
  const Numbers numbers = up_to(10'000);
  queue.add_all(numbers);
  static_assert(!std::ranges::sized_range<RQueue<int>>);
  static_assert(!std::ranges::sized_range<RBlockingQueue<int>>);
  EXPECT_TRUE(std::ranges::equal(queue, numbers));
  EXPECT_TRUE(queue.drain() == numbers);
  EXPECT_TRUE(queue.begin() == queue.end());
}

TEST_F(Queue, ScansInPagesOfAnySize) {
  queue.add_all({1, 2, 3});
  const Page<int> first = queue.scan({}, 2);
  EXPECT_EQ(first.items, (Numbers{1, 2}));
  ASSERT_FALSE(first.last());
  Batch batch(client);
  auto second = queue.in(batch).scan(first.next, SIZE_MAX);
  batch.execute();
  const Page<int> rest = second.get();
  EXPECT_EQ(rest.items, Numbers{3});
  EXPECT_TRUE(rest.last());
  EXPECT_EQ(queue.scan({}, 0).items, Numbers{1});
}

TEST_F(Queue, MovesItsLastElementToTheHeadOfAnother) {
  const RQueue<int> other(client, "{q}other");
  EXPECT_EQ(queue.poll_last_and_offer_first_to("{q}other"), std::nullopt);
  queue.add_all({1, 2});
  other.add(9);
  EXPECT_EQ(queue.poll_last_and_offer_first_to("{q}other"), 2);
  EXPECT_EQ(other.read_all(), (Numbers{2, 9}));

  occupy("{q}set");
  EXPECT_FAILS(Errc::wrong_type, queue.poll_last_and_offer_first_to("{q}set"));
  EXPECT_FAILS(Errc::invalid_argument, queue.poll_last_and_offer_first_to(""));
  EXPECT_EQ(queue.read_all(), Numbers{1});
}

TEST_F(Queue, WhatCannotBeDecodedGoesBackToTheHead) {
  const Strings elements{"junk", "1", "more junk"};
  RQueue<std::string>(client, "{q}").add_all(elements);
  EXPECT_FAILS(Errc::decode_failed, queue.poll());
  EXPECT_TRUE(comes_to_hold(elements));
  EXPECT_FAILS(Errc::decode_failed, RBlockingQueue<int>(client, "{q}").take());
  EXPECT_TRUE(comes_to_hold(elements));

  client.command("LPUSH", key("{q}"), "0");
  EXPECT_FAILS(Errc::decode_failed, queue.drain());
  EXPECT_TRUE(comes_to_hold({"0", "junk", "1", "more junk"}));
}

TEST_F(Queue, WhatNobodyClaimsGoesBackInOrder) {
  const Numbers numbers = up_to(2'500);
  queue.add_all(numbers);
  queue.async().poll().wait();
  EXPECT_TRUE(eventually([&] { return queue.peek() == 0; }));
  queue.async().drain().wait();
  EXPECT_TRUE(eventually([&] { return queue.read_all() == numbers; }));

  Batch batch(client);
  for (int i = 0; i < 5; ++i) static_cast<void>(queue.in(batch).poll());
  batch.execute();
  EXPECT_TRUE(eventually([&] { return queue.read_all() == numbers; }));
}

struct BlockingQueue : Queue {
  // Its blocks are so long that a test ends only if the element ends them.
  static Client with_long_blocks(Config settings) {
    settings.recheck_interval = 1h;
    settings.heartbeat_interval = 1h;
    return Client(settings);
  }

  RBlockingQueue<int> jobs{with_long_blocks(config), "{q}"};
};

TEST_F(BlockingQueue, ReturnsAtOnceWhatIsThere) {
  for (int i = 1; i <= 5; ++i) jobs.put(i);
  EXPECT_EQ(jobs.take(), 1);
  EXPECT_EQ(jobs.poll(), 2);
  EXPECT_EQ(jobs.poll(0s), 3);
  EXPECT_EQ(jobs.with_timeout(patience).poll(patience), 4);

  Batch batch(client);
  const auto batched = RBlockingQueue<int>(client, "{q}").in(batch);
  batched.put(6);
  auto rest = batched.drain();
  batch.execute();
  EXPECT_EQ(rest.get(), (Numbers{5, 6}));
}

TEST_F(BlockingQueue, TakeWaitsForAnElement) {
  auto taken = jobs.async().take();
  EXPECT_TRUE(keeps_waiting(taken));
  EXPECT_EQ(jobs.size(), 0) << "a wait holds up no other call";
  queue.add(1);
  ASSERT_TRUE(ends(taken));
  EXPECT_EQ(taken.get(), 1);
  EXPECT_TRUE(queue.empty());
}

TEST_F(BlockingQueue, AWaitOutlastsItsBlocks) {
  config.heartbeat_interval = 10ms;
  const RBlockingQueue<int> restless(connect(), "{q}");
  auto taken = restless.async().take();
  std::this_thread::sleep_for(150ms);
  queue.add(1);
  EXPECT_EQ(taken.get(), 1);
}

TEST_F(BlockingQueue, APollThatTimesOutLeavesLaterElementsAlone) {
  EXPECT_GE(time_of([&] { EXPECT_EQ(jobs.poll(30ms), std::nullopt); }), 30ms);
  queue.add(1);
  EXPECT_EQ(jobs.poll(patience), 1);
}

TEST_F(BlockingQueue, AStoppedWaitTakesNothing) {
  EXPECT_FAILS(Errc::cancelled, jobs.take(StopSoon().token()));
  EXPECT_FAILS(Errc::cancelled, jobs.poll(patience, StopSoon().token()));
  EXPECT_FAILS(Errc::cancelled, jobs.poll_from_any(patience, {"b"}, StopSoon().token()));
  EXPECT_FAILS(Errc::cancelled,
               jobs.poll_last_and_offer_first_to("{q}b", patience, StopSoon().token()));
  queue.add(1);
  EXPECT_FAILS(Errc::cancelled, jobs.take(stopped_token()));
  EXPECT_EQ(jobs.take(), 1);
}

TEST_F(BlockingQueue, ATakeWhoseFutureIsDroppedPutsItsElementBack) {
  auto dropped = jobs.async().take();
  queue.add(1);
  dropped.wait();
  EXPECT_TRUE(queue.empty());
  dropped = {};
  EXPECT_TRUE(comes_to_hold({"1"}));
}

TEST_F(BlockingQueue, OneClientsWaitersAreServedInOrder) {
  std::vector<Future<int>> takes(20);
  for (auto& take : takes) take = jobs.async().take();
  EXPECT_TRUE(keeps_waiting(takes.back()));
  // The pop of a waiter that arrives is not in line, so all of them must have been answered.
  EXPECT_TRUE(jobs.async().empty().get());
  for (int i = 0; auto& take : takes) {
    queue.add(i);
    ASSERT_TRUE(ends(take));
    EXPECT_EQ(take.get(), i++);
  }
}

TEST_F(BlockingQueue, EachElementGoesToOneOfManyConsumers) {
  const std::array consumers{jobs, RBlockingQueue<int>(client, "{q}")};
  Collector<int> taken;
  in_parallel(8, [&](int index) {
    const auto& own = consumers.at(static_cast<std::size_t>(index % 2));
    for (int i = 0; i < 50; ++i) {
      index < 4 ? own.put(index * 50 + i) : taken.add(own.poll(patience).value_or(-1));
    }
  });
  Numbers all = taken.items();
  std::ranges::sort(all);
  EXPECT_EQ(all, up_to(200));
}

TEST_F(BlockingQueue, PollsFromAnyInTheOrderGiven) {
  const auto next = [&](Duration wait) {
    const auto element = jobs.poll_from_any(wait, {"b", "c", "{q}"});
    return element ? element->queue + '=' + std::to_string(element->value) : "none";
  };
  RQueue<int>(client, "c").add(3);
  RQueue<int>(client, "b").add(2);
  queue.add(1);
  EXPECT_EQ(next(0s), "{q}=1");
  EXPECT_EQ(next(patience), "b=2");
  EXPECT_EQ(next(0s), "c=3");
  EXPECT_EQ(next(10ms), "none");
  EXPECT_FAILS(Errc::invalid_argument, jobs.poll_from_any(0s, {""}));
}

TEST_F(BlockingQueue, PollFromAnyIsWokenByAnyQueue) {
  for (const char* name : {"c", "{q}", "b"}) {
    auto polled = jobs.async().poll_from_any(1h, {"b", "c"});
    EXPECT_TRUE(keeps_waiting(polled));
    RQueue<int>(client, name).add(1);
    ASSERT_TRUE(ends(polled)) << name;
    EXPECT_EQ(polled.get().value().queue, name);
  }
}

TEST_F(BlockingQueue, WaitsToMoveItsLastElement) {
  EXPECT_EQ(jobs.poll_last_and_offer_first_to("{q}done", 10ms), std::nullopt);
  auto moved = jobs.async().poll_last_and_offer_first_to("{q}done", patience);
  EXPECT_TRUE(keeps_waiting(moved));
  queue.add_all({1, 2});
  EXPECT_EQ(moved.get(), 2);
  EXPECT_EQ(jobs.poll_last_and_offer_first_to("{q}done"), 1);
  EXPECT_EQ(RQueue<int>(client, "{q}done").read_all(), (Numbers{1, 2}));
}

TEST_F(BlockingQueue, AWaitOnAnotherKindOfKeyFails) {
  occupy("{q}");
  EXPECT_FAILS(Errc::wrong_type, jobs.take());
  EXPECT_FAILS(Errc::wrong_type, jobs.poll_from_any(patience, {"b"}));
  EXPECT_FAILS(Errc::wrong_type, jobs.subscribe_on_elements([](int) {}));
}

TEST_F(BlockingQueue, ASubscriberGetsElementsInOrderUntilItLeaves) {
  Collector<int> seen;
  queue.add(0);
  Subscription subscription = jobs.async().subscribe_on_elements(seen.adder()).get();
  queue.add_all(std::views::iota(1, 50));
  EXPECT_EQ(seen.first(50), up_to(50));

  subscription.unsubscribe();
  queue.add(50);
  EXPECT_EQ(jobs.poll(patience), 50);
  EXPECT_EQ(seen.items().size(), 50);
}

TEST_F(BlockingQueue, ASubscriberGoesOnAfterItsCallbackThrows) {
  Collector<int> seen;
  Collector<Error> errors;
  const auto picky = [&](int element) {
    if (element == 1) throw std::runtime_error("not one");
    seen.add(element);
  };
  const Subscription subscription = jobs.subscribe_on_elements(picky, errors.adder());
  queue.add_all({1, 2});
  EXPECT_EQ(seen.first(1), Numbers{2});
  EXPECT_EQ(errors.first(1).at(0).errc(), Errc::callback_failed);
}

TEST_F(BlockingQueue, ASubscriberLeavesWhatItCannotDecode) {
  Collector<Error> errors;
  client.command("RPUSH", key("{q}"), "junk", "1");
  {
    const Subscription subscription = jobs.subscribe_on_elements([](int) {}, errors.adder());
    EXPECT_EQ(errors.first(1).at(0).errc(), Errc::decode_failed);
  }
  EXPECT_TRUE(comes_to_hold({"junk", "1"}));
}

TEST_F(BlockingQueue, ASubscriberMayLeaveFromItsCallback) {
  Collector<int> seen;
  std::mutex assigned;
  Subscription subscription;
  {
    const std::scoped_lock lock(assigned);
    subscription = jobs.subscribe_on_elements([&](int element) {
      {
        const std::scoped_lock inner(assigned);
        subscription.unsubscribe();
      }
      seen.add(element);
    });
  }
  queue.add_all({1, 2});
  EXPECT_EQ(seen.first(1), Numbers{1});
  EXPECT_EQ(jobs.poll(patience), 2);
}

}  // namespace
}  // namespace redgrid::test
