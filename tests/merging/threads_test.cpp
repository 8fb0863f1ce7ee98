#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/metrics.hpp>
#include <redgrid/queues/bounded_blocking_queue.hpp>
#include <redgrid/services/executor_service.hpp>
#include <redgrid/services/remote_service.hpp>
#include <redgrid/transactions/transaction.hpp>
#include <redgrid/values/atomic.hpp>

#include "objects/fixture.hpp"

namespace redgrid::test {

struct Doubler {
  int twice(int number) { return factor * number; }
  int factor = 2;
};

}  // namespace redgrid::test

REDGRID_REMOTE_INTERFACE(redgrid::test::Doubler, "Doubler", twice);

namespace redgrid::test {
namespace {

using Map = RMap<int, int>;
using Numbers = std::vector<std::int64_t>;

constexpr int threads = 24;

/// A lane may reorder the calls of blocked threads to merge them, so there is no one right outcome.
class MergedThreads : public Fixture {
 protected:
  /// Runs `step(thread, turn, random)` on each thread, and expects that calls merged.
  void race(int turns, const auto& step) {
    in_parallel(threads, [&](int thread) {
      std::mt19937 random(static_cast<unsigned>(GTEST_FLAG_GET(random_seed) + thread));
      for (int turn = 0; turn < turns && !HasFailure(); ++turn) {
        EXPECT_NO_THROW(step(thread, turn, random));
      }
    });
    const CommandMetrics commands = metrics(client).commands;
    EXPECT_LT(commands.requests, commands.latency.count());
  }

  /// A list for each thread.
  struct Lists {
    Numbers& of(int thread) { return lists.at(static_cast<std::size_t>(thread)); }
    [[nodiscard]] Numbers sorted() const {
      Numbers all;
      for (const Numbers& list : lists) all.insert(all.end(), list.begin(), list.end());
      std::ranges::sort(all);
      return all;
    }

    std::vector<Numbers> lists{threads};
  };

  static Numbers sequence(std::int64_t first, std::size_t count) {
    Numbers numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
  }
};

TEST_F(MergedThreads, EachSeesItsOwnWritesAndOnlyItsOwnErrors) {
  const Map map(client, "{t}map");
  occupy("{t}foreign");
  client.command("HSET", key("{t}map"), "-1", "text");
  std::vector<std::optional<int>> models(threads);
  race(200, [&](int thread, int turn, std::mt19937& random) {
    std::optional<int>& own = models.at(static_cast<std::size_t>(thread));
    switch (random() % 7) {
      case 0:
        EXPECT_EQ(map.put(thread, turn), std::exchange(own, turn));
        break;
      case 1:
        map.fast_put(thread, own.emplace(turn));
        break;
      case 2:
        EXPECT_EQ(map.remove(thread), std::exchange(own, std::nullopt));
        break;
      case 3:
        // Not waited for, and still ahead of the thread's next call.
        static_cast<void>(map.async().fast_put(thread, own.emplace(turn)));
        break;
      case 4:
        EXPECT_FAILS(Errc::decode_failed, map.get(-1));
        break;
      case 5:
        EXPECT_FAILS(Errc::wrong_type, Map(client, "{t}foreign").get(thread));
        break;
      default:
        EXPECT_EQ(map.get(thread), own);
    }
  });
}

TEST_F(MergedThreads, SumsAndOldValuesFormAPermutation) {
  constexpr int turns = 100;
  constexpr std::size_t total = std::size_t{threads} * turns;
  constexpr std::int64_t start = (std::int64_t{1} << 53) - 1000;
  const RAtomicLong small(client, "{t}small");
  const RAtomicLong large(client, "{t}large");
  const Map map(client, "{t}map");
  large.set(start);
  map.fast_put(0, -1);
  Lists small_sums;
  Lists large_sums;
  Lists old_values;
  race(turns, [&](int thread, int turn, std::mt19937&) {
    small_sums.of(thread).push_back(small.increment_and_get());
    old_values.of(thread).push_back(map.put(0, thread * turns + turn).value());
    large_sums.of(thread).push_back(large.get_and_increment());
  });
  for (const Numbers& sums : small_sums.lists) EXPECT_TRUE(std::ranges::is_sorted(sums));
  EXPECT_EQ(small_sums.sorted(), sequence(1, total));
  EXPECT_EQ(large_sums.sorted(), sequence(start, total));
  old_values.of(0).push_back(map.get(0).value());
  EXPECT_EQ(old_values.sorted(), sequence(-1, total + 1));
}

TEST_F(MergedThreads, AFullQueuePassesOnEachElementOnceAndInItsProducersOrder) {
  constexpr int turns = 60;
  constexpr int producers = threads / 2;
  const RBoundedBlockingQueue<int> queue(client, "queue");
  queue.try_set_capacity(5);
  Lists taken;
  race(turns, [&](int thread, int turn, std::mt19937&) {
    if (thread < producers) {
      EXPECT_TRUE(queue.offer(thread * turns + turn, patience));
    } else {
      taken.of(thread).push_back(queue.poll(patience).value());
    }
  });
  EXPECT_EQ(taken.sorted(), sequence(0, std::size_t{producers} * turns));
  EXPECT_EQ(queue.remaining_capacity(), 5);
  for (Numbers& list : taken.lists) {
    std::ranges::stable_sort(list, {}, [](std::int64_t element) { return element / turns; });
    EXPECT_TRUE(std::ranges::is_sorted(list));
  }
}

TEST_F(MergedThreads, ATransactionCommitsOrFailsByItself) {
  const Map map(client, "{t}map");
  occupy("{t}foreign");
  race(20, [&](int thread, int turn, std::mt19937& random) {
    const std::optional<int> before = map.get(thread);
    Transaction tx(client, {.timeout = 1min});
    EXPECT_EQ(map.in(tx).get(thread), before);
    EXPECT_EQ(map.in(tx).put(thread, turn), before);
    const auto fate = random() % 3;
    if (fate == 0) {
      EXPECT_FAILS(Errc::wrong_type, Map(client, "{t}foreign").in(tx).put(thread, 1));
    }
    fate == 2 ? tx.commit() : tx.rollback();
    EXPECT_EQ(map.get(thread), fate == 2 ? turn : before);
  });
}

TEST_F(MergedThreads, EachGetsTheResultOfItsOwnTaskAndRemoteCall) {
  const NamedTask<int(int)> negate("negate");
  TaskRegistry tasks;
  tasks.add(negate, [](int number) { return -number; });
  const RExecutorService executor(client, "jobs");
  const Workers workers = executor.register_workers(tasks, {.concurrency = 8});
  const RRemoteService service(client, "office");
  const Subscription serving = service.register_service<Doubler>(std::make_shared<Doubler>(), 8);
  const auto doubler = service.get<Doubler>({patience, patience});
  race(20, [&](int thread, int turn, std::mt19937&) {
    const int number = thread * 100 + turn;
    EXPECT_EQ(executor.invoke(negate(number)), -number);
    EXPECT_EQ(doubler.twice(number), 2 * number);
  });
  EXPECT_EQ(executor.task_count(), 0);
}

}  // namespace
}  // namespace redgrid::test
