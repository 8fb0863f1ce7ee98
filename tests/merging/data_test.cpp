#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/collections/map_cache.hpp>
#include <redgrid/collections/scored_sorted_set.hpp>
#include <redgrid/collections/set.hpp>
#include <redgrid/collections/set_cache.hpp>
#include <redgrid/queues/bounded_blocking_queue.hpp>
#include <redgrid/queues/delayed_queue.hpp>
#include <redgrid/queues/deque.hpp>
#include <redgrid/queues/priority_queue.hpp>
#include <redgrid/queues/ring_buffer.hpp>
#include <redgrid/values/atomic.hpp>
#include <redgrid/values/bloom_filter.hpp>
#include <redgrid/values/bucket.hpp>

#include "merging/twins.hpp"

namespace redgrid::test {
namespace {

using MergedData = Twins;
using Map = RMap<int, int>;
using Cache = RMapCache<int, int>;
using Deque = RDeque<int>;
using Bounded = RBoundedBlockingQueue<int>;
using Ring = RRingBuffer<int>;

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t inexact_in_lua = (std::int64_t{1} << 53) + 1;
constexpr std::array<std::int64_t, 7> amounts{
    0, 1, 999'999'999'999, inexact_in_lua, -inexact_in_lua, largest, -largest - 1};

// No object is a stream.
void occupy(const Twin& twin) {
  twin.raw("DEL", "{t}foreign");
  twin.raw("XADD", "{t}foreign", "1-1", "a", "b");
}

TEST_F(MergedData, Maps) {
  const auto scene = [](Twin& twin) {
    occupy(twin);
    twin.raw("HSET", "{t}garbled", "1", "one", "2", "2", "4", "");
  };
  play({"{t}map", "{t}garbled", "{t}foreign"}, scene,
       {MOVE(Map, put(r.key, r.value)), MOVE(Map, get(r.key)), MOVE(Map, replace(r.key, r.value)),
        MOVE(Map, fast_replace(r.key, r.value)), MOVE(Map, replace(r.key, r.other, r.value)),
        MOVE(Map, remove(r.key, r.value)), MOVE(Map, fast_put(r.key, r.value)),
        MOVE(Map, remove(r.key)), MOVE(Map, put_if_absent(r.key, r.value)),
        MOVE(Map, put_all({{r.key, r.value}, {r.other, r.key}}))});
  expect_errors({Errc::wrong_type, Errc::decode_failed});
}

TEST_F(MergedData, MapCaches) {
  const auto scene = [](Twin& twin) {
    occupy(twin);
    Cache(twin.client, "{t}bounded").set_max_size(3, EvictionMode::lfu);
    RMapCache<int, std::string>(twin.client, "{t}garbled").fast_put(1, "one");
    // Entries of a plain map, in a cache without listeners and in one with.
    for (const char* name : {"{t}mixed", "{t}heard"}) twin.raw("HSET", name, "1", "1", "3", "3");
    twin.raw("HSET", "{t}heard:redisson_options", "has-listeners", "1");
  };
  play({"{t}bounded", "{t}cache", "{t}garbled", "{t}mixed", "{t}heard", "{t}foreign"}, scene,
       {MOVE(Cache, put(r.key, r.value, Ttl{1h})), MOVE(Cache, get(r.key)),
        MOVE(Cache, contains(r.key)), MOVE(Cache, fast_put(r.key, r.value, MaxIdle{1h})),
        MOVE(Cache, replace(r.key, r.other, r.value)), MOVE(Cache, expire_entry(r.key, Ttl{2h})),
        MOVE(Cache, remove(r.key)), MOVE(Cache, put_if_absent(r.key, r.value))});
  expect_errors({Errc::wrong_type, Errc::decode_failed});
}

TEST_F(MergedData, Sets) {
  const auto scene = [](Twin& twin) {
    twin.raw("SADD", "{t}set", "1", "2", "x");
    twin.raw("ZADD", "{t}scored", "0.1", "1", "inf", "2", "9007199254740993", "3");
  };
  play({"{t}set", "{t}scored", "{t}none"}, scene, {MOVE(RSet<int>, contains(r.key))});
  play({"{t}scored", "{t}set", "{t}none"}, scene,
       {MOVE(RScoredSortedSet<int>, get_score(r.key)),
        MOVE(RScoredSortedSet<int>, contains(r.key))});
  play({"{t}cache", "{t}foreign"}, occupy,
       {MOVE(RSetCache<int>, add(r.key, Ttl{1h})), MOVE(RSetCache<int>, contains(r.key)),
        MOVE(RSetCache<int>, remove(r.key)), MOVE(RSetCache<int>, add_if_absent(r.key))});
  expect_errors({Errc::wrong_type});
}

TEST_F(MergedData, Counters) {
  const auto scene = [](Twin& twin) {
    occupy(twin);
    twin.raw("SET", "{t}high", std::to_string(largest - 3));
    twin.raw("SET", "{t}low", std::to_string(3 - largest));
    twin.raw("SET", "{t}inexact", std::to_string(inexact_in_lua - 3), "PX", "3600000");
    twin.raw("SET", "{t}edge", "999999999999999");
    twin.raw("SET", "{t}text", "seven");
    twin.raw("SET", "{t}padded", "007");
  };
  play({"{t}edge", "{t}new", "{t}high", "{t}low", "{t}inexact", "{t}text", "{t}padded",
        "{t}foreign"},
       scene,
       {MOVE(RAtomicLong, add_and_get(999'999'999'999 - r.key)),
        MOVE(RAtomicLong, get_and_add(r.key - 2)),
        MOVE(RAtomicLong, add_and_get(r.among(amounts)))});
  expect_errors({Errc::wrong_type, Errc::decode_failed, Errc::invalid_argument});
}

TEST_F(MergedData, Buckets) {
  const Move set = MOVE(RBucket<int>, set(r.wide));
  const auto sets_on = [&](const Names& names) {
    reset([](Twin& twin) {
      occupy(twin);
      twin.raw("SET", "{t}expiring", "1", "PX", "3600000");
    });
    Steps steps = run_of(set, "", flood_size);
    for (Step& step : steps) step.roll.name = step.roll.among(names);
    return steps;
  };
  compare_merged(sets_on({"{t}a", "{t}b", "{t}expiring", "{t}foreign"}));
  without_batches();
  compare(sets_on({"{t}a", "{t}foreign", "{u}a", "b"}));
}

TEST_F(MergedData, BloomFilters) {
  using Filter = RBloomFilter<int>;
  const auto scene = [](Twin& twin) {
    // So small that values share bits.
    for (const char* name : {"{t}filter", "{t}foreign"})
      Filter(twin.client, name).try_init(20, 0.2);
    occupy(twin);
  };
  play({"{t}filter", "{t}unset", "{t}foreign"}, scene,
       {MOVE(Filter, contains(r.wide % 50)), MOVE(Filter, add(r.wide % 50)),
        MOVE(Filter, add_all({r.key, r.value, r.wide}))});
  expect_errors({Errc::wrong_type, Errc::not_configured});
}

TEST_F(MergedData, Deques) {
  play({"{t}deque", "{t}foreign"}, occupy,
       {MOVE(Deque, add(r.wide)), MOVE(Deque, poll()), MOVE(Deque, add_first(r.wide)),
        MOVE(Deque, poll_last()), MOVE(Deque, add_all({r.key, r.wide})),
        MOVE(Deque, add_all_first({r.key, r.wide}))});
  expect_errors({Errc::wrong_type});
}

// It goes back, so the next lone poll meets it again, and those that were already under way do not.
TEST_F(MergedData, AnUndecodableElementFailsOnlyItsOwnPoll) {
  client.command("RPUSH", key("deque"), "1", "two", "3");
  Batch batch(client);
  const auto deque = Deque(client, "deque").in(batch);
  std::array polls{deque.poll(), deque.poll(), deque.poll()};
  static_cast<void>(batch.execute_async().result());
  EXPECT_EQ(polls[0].get(), 1);
  EXPECT_EQ(errc_of([&] { return polls[1].get(); }), Errc::decode_failed);
  EXPECT_EQ(polls[2].get(), 3);
  polls = {};
  EXPECT_TRUE(eventually([&] { return RDeque<std::string>(client, "deque").peek() == "two"; }));
}

TEST_F(MergedData, BoundedQueues) {
  const auto scene = [](Twin& twin) {
    for (const char* name : {"{t}queue", "{t}foreign"}) {
      Bounded(twin.client, name).try_set_capacity(4);
    }
    occupy(twin);
  };
  play({"{t}queue", "{t}unset", "{t}foreign"}, scene,
       {MOVE(Bounded, add(r.wide)), MOVE(Bounded, poll()), MOVE(Bounded, offer(r.wide))});
  expect_errors({Errc::wrong_type, Errc::not_configured, Errc::backlog_full});
}

TEST_F(MergedData, RingBuffers) {
  const auto scene = [](Twin& twin) {
    for (const char* name : {"{t}ring", "{t}foreign"}) {
      Ring(twin.client, name).try_set_capacity(5);
    }
    occupy(twin);
  };
  play({"{t}ring", "{t}unset", "{t}foreign"}, scene,
       {MOVE(Ring, add(r.wide)), MOVE(Ring, poll()), MOVE(Ring, add_all({r.key, r.wide}))});
  expect_errors({Errc::wrong_type, Errc::not_configured});
}

TEST_F(MergedData, PriorityQueues) {
  using Queue = RPriorityQueue<std::int64_t>;
  const auto scene = [](Twin& twin) {
    occupy(twin);
    twin.raw("RPUSH", "{t}garbled", "one", "two", "three");
    twin.raw("RPUSH", "{t}mixed", "10", "20", "30", "40", "fifty");
  };
  play({"{t}queue", "{t}foreign"}, scene,
       {MOVE(Queue, add(inexact_in_lua + r.wide % 40)), MOVE(Queue, poll())});
  const Move add = MOVE(Queue, add(r.key));
  compare(run_of(add, "{t}garbled", 5));

  // Only the search for a large element reaches the last one.
  const Move add_some = MOVE(Queue, add(r.turn % 3 == 1 ? 60 : -r.wide));
  const Move add_all = MOVE(Queue, add_all({-r.wide, r.turn % 3 == 1 ? 60 : r.key}));
  for (const Move* move : {&add_some, &add_all}) {
    for (const char* name : {"{t}queue", "{t}foreign", "{t}mixed"}) compare(run_of(*move, name, 9));
  }
  expect_errors({Errc::wrong_type, Errc::decode_failed});
}

RDelayedQueue<int> delayed(const Client& client, const std::string& name) {
  return RDelayedQueue<int>(RQueue<int>(client, name));
}

TEST_F(MergedData, DelayedQueues) {
  sized_only = {"redisson_delay_queue"};
  play({"{t}queue"}, [](Twin&) {}, {MOVE(delayed, offer(r.key, Delay{1h * (1 + r.value)}))});
  const Move read_all = MOVE(delayed, read_all());
  compare(run_of(read_all, "{t}queue", 1));
}

// An element whose future is dropped goes back, and those steps merge too.
TEST_F(MergedData, UnclaimedElements) {
  constexpr int count = 60;
  using Polls = std::vector<Future<std::optional<int>>>;
  std::array<Polls, 2> polls;
  const auto polls_of = [&](const Twin& twin) -> Polls& {
    return polls.at(static_cast<std::size_t>(twin.way));
  };
  const Move drop{"dropping a future", [&](Twin& twin, const Roll& r) -> Outcome {
                    polls_of(twin).at(r.turn) = {};
                    // The size is read on the same connection, and so after the element is back.
                    if (twin.way == Way::alone || r.turn + 1 == count) {
                      static_cast<void>(Deque(twin.client, r.name).async().size().get());
                    }
                    return [] { return "done"; };
                  }};
  const auto compare_with = [&](auto prepare, auto poll) {
    reset([&](Twin& twin) {
      const auto queue = prepare(twin.client);
      for (int i = 0; i < count; ++i) queue.add(i);
      polls_of(twin).clear();
      for (int i = 0; i < count; ++i) polls_of(twin).emplace_back(poll(queue.async())).wait();
      for (int i = 0; i < count / 2; ++i) queue.add(-i);
    });
    compare_merged(run_of(drop, "{t}queue", count));
  };
  const auto with_capacity = [](auto queue) {
    queue.try_set_capacity(count);
    return queue;
  };
  const auto deque = [](const Client& on) { return Deque(on, "{t}queue"); };
  const auto first = [](const auto& queue) { return queue.poll(); };

  without_batches();
  compare_with(deque, first);
  compare_with(deque, [](const auto& queue) { return queue.poll_last(); });
  compare_with([&](const Client& on) { return with_capacity(Bounded(on, "{t}queue")); }, first);
  compare_with([&](const Client& on) { return with_capacity(Ring(on, "{t}queue")); }, first);
}

}  // namespace
}  // namespace redgrid::test
