#include <array>

#include <redgrid/batch.hpp>
#include <redgrid/collections/map.hpp>
#include <redgrid/detail/cork.hpp>
#include <redgrid/queues/queue.hpp>

#include "objects/fixture.hpp"

namespace redgrid::test {
namespace {

struct Batches : Fixture {
  RMap<std::string, int> map{client, "{t}map"};
  RQueue<int> queue{client, "{t}queue"};
};

struct EitherBatch : Batches, ::testing::WithParamInterface<BatchMode> {
  Batch batch{client, GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Mode, EitherBatch,
                         ::testing::Values(BatchMode::pipelined, BatchMode::atomic),
                         [](const auto& mode) {
                           return mode.param == BatchMode::atomic ? "Atomic" : "Pipelined";
                         });

TEST_P(EitherBatch, SendsNothingUntilExecutedAndThenRunsInOrder) {
  const Script length("return redis.call('llen', KEYS[1])");
  auto old = map.in(batch).put("a", 1);
  auto value = map.in(batch).get("a");
  queue.in(batch).add_all({1, 2, 3});
  auto head = queue.in(batch).poll();
  auto raw = client.in(batch).command("LPOP", key("{t}queue"));
  auto left = client.in(batch).eval(length, {key("{t}queue")});
  EXPECT_EQ(batch.size(), 6);
  EXPECT_EQ(stored_keys(), Strings());

  batch.execute();
  EXPECT_EQ(batch.size(), 0);
  EXPECT_TRUE(old.ready() && left.ready());
  EXPECT_EQ(old.get(), std::nullopt);
  EXPECT_EQ(value.get(), 1);
  EXPECT_EQ(head.get(), 1);
  EXPECT_EQ(raw.get().text(), "2");
  EXPECT_EQ(left.get().integer(), 1);
}

TEST_P(EitherBatch, MayBeEmptyOrHoldOnlyEmptyCalls) {
  batch.execute();
  auto removed = map.in(batch).fast_remove_all(Strings());
  batch.execute_async().get();
  EXPECT_EQ(removed.get(), 0);
}

TEST_P(EitherBatch, AFailedCommandIsThrownAndUndoesNoOther) {
  occupy("{t}queue");
  map.in(batch).fast_put("before", 1);
  auto failed = queue.in(batch).add(1);
  auto second = client.in(batch).command("INCR", key("{t}map"));
  auto after = map.in(batch).size();
  EXPECT_TRUE(mentions(message_of([&] { batch.execute(); }), "RQueue"));
  EXPECT_FAILS(Errc::wrong_type, failed.get());
  EXPECT_FAILS(Errc::wrong_type, second.get());
  EXPECT_EQ(after.get(), 1);
}

TEST_P(EitherBatch, WaitingBeforeItIsExecutedThrowsAndSpoilsNothing) {
  auto size = map.in(batch).size();
  EXPECT_FALSE(size.ready());
  EXPECT_FAILS(Errc::would_deadlock, size.get());
  EXPECT_FAILS(Errc::would_deadlock, size.wait());
  batch.execute();
  EXPECT_EQ(size.get(), 0);
}

TEST_P(EitherBatch, WhatIsDiscardedIsNeverSent) {
  auto discarded = queue.in(batch).add(1);
  batch.discard();
  Future<void> forgotten;
  {
    Batch brief(client, GetParam());
    forgotten = queue.in(brief).add(2);
  }
  EXPECT_FAILS(Errc::cancelled, discarded.get());
  EXPECT_FAILS(Errc::cancelled, forgotten.get());

  queue.in(batch).add(3);
  batch.execute();
  EXPECT_EQ(queue.read_all(), std::vector{3});
}

TEST_P(EitherBatch, ACancelledCommandStopsTheOthersOnlyIfAtomic) {
  queue.in(batch).add(1);
  queue.in(batch).add(2).cancel();
  EXPECT_FAILS(Errc::cancelled, batch.execute());
  EXPECT_EQ(queue.size(), GetParam() == BatchMode::atomic ? 0 : 1);
}

TEST_P(EitherBatch, AnExecutionOutlivesItsBatchAndLogsAnUnseenError) {
  occupy("{t}queue");
  {
    Batch brief(client, GetParam());
    map.in(brief).fast_put("a", 1);
    queue.in(brief).add(1);
    brief.execute_async();
  }
  EXPECT_TRUE(log.gets("another kind of object"));
  EXPECT_EQ(map.get("a"), 1);
}

TEST_P(EitherBatch, RefusesWhatItCannotHold) {
  EXPECT_FAILS(Errc::invalid_argument, RQueue<int>(connect(), "{t}queue").in(batch).add(1));
  EXPECT_FAILS(Errc::invalid_argument, client.in(batch).command("BLPOP", key("{t}queue"), 1));
  EXPECT_EQ(batch.size(), 0);
}

TEST_P(EitherBatch, EachCommandFailsAfterAShutdown) {
  auto added = queue.in(batch).add(1);
  client.shutdown();
  auto execution = batch.execute_async();
  EXPECT_FAILS(Errc::shut_down, added.get());
  EXPECT_FAILS(Errc::shut_down, execution.get());
}

TEST_F(Batches, APipelinedOneTakesAnyNames) {
  Batch batch(client);
  std::vector<Future<int>> sums;
  for (int i = 0; i < 300; ++i) {
    const RMap<int, int> own(client, "map" + std::to_string(i % 30));
    sums.push_back(own.in(batch).add_and_get(0, 1));
  }
  batch.execute();
  for (int i = 0; auto& sum : sums) EXPECT_EQ(sum.get(), i++ / 30 + 1);
}

TEST_F(Batches, AnAtomicOneWithAMalformedCommandDoesNotRun) {
  Batch batch(client, BatchMode::atomic);
  auto added = queue.in(batch).add(1);
  client.in(batch).command("HSET", key("{t}map"));
  EXPECT_TRUE(mentions(message_of([&] { batch.execute(); }), "wrong number of arguments"));
  EXPECT_FAILS(Errc::server_error, added.get());
  EXPECT_FALSE(queue.exists());
}

// As when it is executed by one of many Asio handlers, whose calls a connection may send in halves.
TEST_F(Batches, AnAtomicOneAmongGatheredCallsStaysWhole) {
  Batch batch(client, BatchMode::atomic);
  for (int round = 0; round < 20; ++round) {
    for (int i = 0; i < 200; ++i) queue.in(batch).add(i);
    client.in(batch).command("HSET", key("{t}map"));
    const detail::Cork gathering;
    EXPECT_FAILS(Errc::server_error, batch.execute());
    ASSERT_FALSE(queue.async().exists().get());
  }
}

TEST_F(Batches, NothingComesBetweenTheCommandsOfAnAtomicOne) {
  const std::array clients{client, connect()};
  in_parallel(4, [&](std::size_t index) {
    const Client& own = clients.at(index % 2);
    const RMap<std::string, int> counts(own, "{t}map");
    Batch batch(own, BatchMode::atomic);
    for (int round = 0; round < 10; ++round) {
      auto first = counts.in(batch).add_and_get("n", 1);
      // Enough to be written, and read by the server, in several parts.
      own.in(batch).command("SET", key("{t}filler"), std::string(100'000, 'x'));
      auto last = counts.in(batch).add_and_get("n", 1);
      auto execution = batch.execute_async();
      counts.add_and_get("n", 1);
      execution.get();
      EXPECT_EQ(first.get() + 1, last.get());
    }
  });
}

}  // namespace
}  // namespace redgrid::test
