#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <latch>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <redgrid/queues/priority_queue.hpp>

#include "ordered_queues/java_lock.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;
using Ranked = RPriorityBlockingQueue<int>;

template <class T>
struct OwnCodec {
  [[nodiscard]] std::string encode(const T& value) const {
    std::string scratch;
    return '#' + std::string(Coder<T>(Codec::plain).encode(value, scratch));
  }
  [[nodiscard]] T decode(std::string_view bytes) const {
    return Coder<T>(Codec::plain).decode(std::string(bytes.substr(1)));
  }
};

class PriorityQueue : public ObjectTest {
 protected:
  /// Compares stored bytes, because NaN equals nothing and -0.0 equals 0.0.
  template <class T>
  void expect_natural_order(const std::vector<T>& ascending) {
    const auto check = [&](const auto& codec, std::string_view label) {
      SCOPED_TRACE(label);
      std::vector<T> shuffled = ascending;
      std::ranges::shuffle(shuffled, random);
      const RPriorityQueue<T> singly(client, "singly", codec);
      const RPriorityQueue<T> together(client, "together", codec);
      for (const T& value : shuffled) singly.add(value);
      together.add_all(shuffled);
      RQueue<T>(client, "expected", codec).add_all(ascending);
      const auto bytes_of = [&](std::string_view name) {
        return RQueue<std::string>(client, name, Codec::plain).drain();
      };
      const auto expected = bytes_of("expected");
      EXPECT_EQ(bytes_of("singly"), expected);
      EXPECT_EQ(bytes_of("together"), expected);
    };
    check(Codec::plain, "plain");
    check(Codec::typed_json, "typed_json");
    check(Codec::jackson, "jackson");
    check(Codec::kryo, "kryo");
    check(Coder<T>(OwnCodec<T>()), "own");
  }

  Numbers some(std::size_t count, unsigned below) {
    Numbers numbers(count);
    std::ranges::generate(numbers, [&] { return static_cast<int>(random() % below); });
    return numbers;
  }

  std::minstd_rand random{7};
  Ranked queue{client, "{ranked}"};
  Ranked descending{client, "descending", std::greater()};
};

TEST_F(PriorityQueue, StringsAreInTheOrderOfTheirUtf16Units) {
  const std::string stem(200, 'x');
  expect_natural_order<std::string>({"",
                                     std::string(1, '\0'),
                                     "\n",
                                     " ",
                                     "!",
                                     "\"",
                                     "#",
                                     "10",
                                     "9",
                                     "B",
                                     "\\",
                                     "a",
                                     std::string("a\0b", 3),
                                     "a\x01",
                                     "aa",
                                     "ab",
                                     "abc",
                                     "b",
                                     std::string(32, 'c'),
                                     std::string(33, 'c'),
                                     std::string(63, 'c'),
                                     stem,
                                     stem + 'a',
                                     stem + "a!",
                                     stem + 'b',
                                     std::string(9000, 'y'),
                                     "\x7f",
                                     "é",
                                     "\ud7ff",
                                     "\U00010000",
                                     "\U0001f600",
                                     "\U0010ffff",
                                     "\ue000",
                                     "\ufffd",
                                     "\ufffd\U0001f600",
                                     "\ufffd\ufffd"});
}

TEST_F(PriorityQueue, IntegersAreOrderedExactly) {
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  constexpr std::int64_t inexact = std::int64_t{1} << 53U;
  expect_natural_order<std::int64_t>({-most - 1,
                                      -most,
                                      -inexact - 1,
                                      -inexact,
                                      -1'000'000'000,
                                      -999'999'999,
                                      -(1 << 27) - 1,
                                      -(1 << 27),
                                      -65,
                                      -10,
                                      -9,
                                      -1,
                                      0,
                                      1,
                                      9,
                                      10,
                                      64,
                                      (1 << 27) - 1,
                                      1 << 27,
                                      999'999'999,
                                      1'000'000'000,
                                      inexact,
                                      inexact + 1,
                                      most / 2,
                                      most / 2 + 1,
                                      most - 1,
                                      most});
  expect_natural_order<int>({INT32_MIN, -300, -1, 0, 2, 300, INT32_MAX});

  const RPriorityQueue<std::uint64_t> huge(client, "huge", Codec::plain);
  huge.add_all({UINT64_MAX, 5, UINT64_MAX - 1});
  EXPECT_EQ(huge.drain(), (std::vector<std::uint64_t>{5, UINT64_MAX - 1, UINT64_MAX}));
}

TEST_F(PriorityQueue, RealNumbersAreOrderedAsByDoubleCompare) {
  using Limits = std::numeric_limits<double>;
  expect_natural_order<double>({-Limits::infinity(), Limits::lowest(), -1e10, -2.5,
                                -Limits::denorm_min(), -0.0, 0.0, Limits::denorm_min(), 1e-4, 1,
                                1 + Limits::epsilon(), 9, 10, 1e7, Limits::max(),
                                Limits::infinity(), Limits::quiet_NaN()});
  expect_natural_order<float>({-1e20F, -0.0F, 0.0F, 0.1F, 2, 10});
}

TEST_F(PriorityQueue, AgreesWithASortedVector) {
  Numbers model;
  queue.add(0);
  queue.expire(Ttl{1h});
  descending.add(0);
  model.push_back(0);
  // Large and small adds, at the ends and between, so that each way of inserting is used.
  for (const std::size_t count : {1U, 3U, 1200U, 1U, 2U, 40U, 1U, 300U, 5U, 1U}) {
    const Numbers added = some(count, count % 2 == 0 ? 500 : 700);
    queue.add_all(added);
    descending.add_all(added);
    model.insert(model.end(), added.begin(), added.end());
    std::ranges::sort(model);
    ASSERT_EQ(queue.read_all(), model);
    ASSERT_EQ(descending.read_all(), Numbers(model.rbegin(), model.rend()));
  }
  EXPECT_TRUE(queue.remain_time_to_live().has_value());
}

TEST_F(PriorityQueue, HasTheMethodsOfAQueueInEveryView) {
  EXPECT_TRUE(queue.offer(5));
  queue.put(3);
  queue.add_all(Numbers());
  queue.async().add_all({8, 1, 3}).get();
  const RQueue<int>& converted = queue;
  converted.add(2);
  Batch batch(client, BatchMode::atomic);
  queue.in(batch).add(0);
  auto head = queue.in(batch).poll();
  batch.execute();
  EXPECT_EQ(head.get(), 0);

  EXPECT_EQ(queue.peek(), 1);
  EXPECT_TRUE(queue.remove(3));
  EXPECT_FALSE(queue.remove(4));
  EXPECT_EQ(queue.poll_many(2), (Numbers{1, 2}));
  EXPECT_EQ(queue.poll_last_and_offer_first_to("{ranked}"), 8);
  queue.clear();
  EXPECT_EQ(queue.poll(), std::nullopt);
  EXPECT_EQ(queue.poll(10ms), std::nullopt);
}

TEST_F(PriorityQueue, AnAddWakesATake) {
  config.recheck_interval = config.heartbeat_interval = 1h;
  const Client other = connect();
  auto taken = Ranked(other, "{ranked}").async().take();
  auto any = Ranked(other, "idle", std::greater()).async().poll_from_any(1h, {"descending"});
  queue.add_all({7, 4});
  descending.add_all({4, 7});
  EXPECT_EQ(taken.get(), 4);
  EXPECT_EQ(any.get().value().value, 7);
}

TEST_F(PriorityQueue, AnUnclaimedElementGoesBackToItsPlace) {
  for (const Ranked& each : {queue, descending}) {
    each.add(5);
    {
      auto unclaimed = each.async().poll();
      ASSERT_TRUE(eventually([&] { return unclaimed.ready(); }));
      each.add_all({1, 9});
    }
    ASSERT_TRUE(eventually([&] { return each.size() == 3; }));
    EXPECT_EQ(each.read_all()[1], 5);
  }
}

TEST_F(PriorityQueue, AnElementOfAnotherTypeIsReportedAndKept) {
  for (const Ranked& each : {queue, descending}) {
    const RQueue<std::string> raw(client, each.name());
    raw.add_all({"junk", "5"});
    EXPECT_FAILS(Errc::decode_failed, each.add(1));
    EXPECT_FAILS(Errc::decode_failed, each.poll());
    ASSERT_TRUE(eventually([&] { return raw.size() == 2; }));
    EXPECT_EQ(raw.read_all(), (std::vector<std::string>{"junk", "5"}));
  }
}

TEST_F(PriorityQueue, ChangesWaitForJavasLock) {
  queue.add_all({2, 4, 6, 8});
  LockGuard java = take_java_lock(client, "{ranked}");
  auto added = queue.async().add(9);
  auto added_by_comparator = Ranked(client, "{ranked}", std::less()).async().add(7);
  auto polled = queue.async().poll();
  auto taken = queue.async().take();
  auto removed = queue.async().remove(8);
  auto cancelled = queue.async().add(1);
  EXPECT_EQ(queue.poll(100ms), std::nullopt);
  Batch batch(client);
  auto batched = queue.in(batch).add(3);
  static_cast<void>(errc_of([&] { batch.execute(); }));
  EXPECT_FAILS(Errc::conflict, batched.get());
  cancelled.cancel();
  EXPECT_NE(errc_of([&] { cancelled.get(); }), std::nullopt);
  EXPECT_EQ(queue.read_all(), (Numbers{2, 4, 6, 8}));

  java.unlock();
  added.get();
  added_by_comparator.get();
  EXPECT_EQ(polled.get().value() + taken.get(), 6);
  EXPECT_TRUE(removed.get());
  EXPECT_EQ(queue.read_all(), (Numbers{6, 7, 9}));
}

TEST_F(PriorityQueue, ComparatorKeepsOrderAmongRivalsAndConsumers) {
  Numbers expected = some(400, 1000);
  descending.add_all(expected);
  Numbers polled;
  {
    std::vector<std::jthread> rivals;
    for (int i = 0; i < 3; ++i) {
      const Numbers added = some(100, 1000);
      expected.insert(expected.end(), added.begin(), added.end());
      rivals.emplace_back([this, added] {
        const auto mine = Ranked(connect(), "descending", std::greater()).async();
        std::vector<Future<void>> adds;
        for (const int number : added) adds.push_back(mine.add(number));
        for (auto& add : adds) add.get();
      });
    }
    while (polled.size() < 200) polled.push_back(descending.take());
  }
  const Numbers left = descending.read_all();
  EXPECT_TRUE(std::ranges::is_sorted(left, std::greater()));
  polled.insert(polled.end(), left.begin(), left.end());
  std::ranges::sort(polled);
  std::ranges::sort(expected);
  EXPECT_EQ(polled, expected);
}

TEST_F(PriorityQueue, ComparatorKeepsTiesInTheOrderAdded) {
  const Ranked by_tens(client, "tens", [](int a, int b) { return a / 10 < b / 10; });
  for (const int number : {15, 21, 12, 3, 15, 10}) by_tens.add(number);
  by_tens.add_all({19, 11});
  EXPECT_EQ(by_tens.drain(), (Numbers{3, 15, 12, 15, 10, 19, 11, 21}));
}

TEST_F(PriorityQueue, ComparatorThatThrowsOrIsBatchedAddsNothing) {
  descending.add(1);
  const Ranked broken(client, "descending",
                      [](int, int) -> bool { throw std::logic_error("no order"); });
  EXPECT_THROW(broken.add(2), std::logic_error);
  Batch batch(client);
  auto batched = descending.in(batch).add(3);
  static_cast<void>(errc_of([&] { batch.execute(); }));
  EXPECT_FAILS(Errc::invalid_argument, batched.get());
  EXPECT_EQ(descending.read_all(), Numbers{1});
}

TEST_F(PriorityQueue, AddAllThatIsCutShortDoesNotInviteARepeat) {
  const RPriorityQueue<int> plain(client, "ranked");
  plain.add(10);
  std::latch halfway(1);
  std::latch cancelled(1);
  const RPriorityQueue<int> halting(client, "ranked", [&](int a, int b) {
    if (plain.size() == 2 && !halfway.try_wait()) {
      halfway.count_down();
      cancelled.wait();
    }
    return a < b;
  });
  auto adding = halting.async().add_all({5, 15});
  halfway.wait();
  adding.cancel();
  cancelled.count_down();
  EXPECT_FAILS(Errc::outcome_unknown, adding.get());
  EXPECT_EQ(plain.read_all(), (Numbers{5, 10}));
}

TEST_F(PriorityQueue, K5_CallbacksThatFillThePoolMayAddBehindAnAddThatNeedsIt) {
  config.max_callback_threads = 2;
  std::latch pool_full(2);
  std::latch lined_up(1);
  const Client narrow = connect();
  const Ranked ranked(narrow, "ranked", std::greater());
  for (const int number : {1, 2}) {
    Ranked(narrow, "gate").async().take().then([&, ranked, number](const Result<int>& /*taken*/) {
      pool_full.count_down();
      lined_up.wait();
      ranked.add(number);
    });
  }
  Ranked(client, "gate").add_all({0, 0});
  pool_full.wait();
  const auto ahead = ranked.async().add(3);
  lined_up.count_down();
  EXPECT_TRUE(eventually([&] { return ranked.read_all() == Numbers{3, 2, 1}; }));
}

TEST_F(PriorityQueue, AnAddEndsEvenIfTheListIsNotSorted) {
  RQueue<int>(client, "descending").add_all(some(300, 20));
  for (const int number : some(30, 20)) descending.add(number);
  EXPECT_EQ(descending.size(), 330);
}

}  // namespace
}  // namespace redgrid::test
