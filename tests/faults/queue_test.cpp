// No element vanishes or comes twice, whatever becomes of a pop.

#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>
#include <stop_token>
#include <thread>
#include <vector>

#include <redgrid/queues/blocking_queue.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

constexpr auto poll = [](const auto& queue) { return queue.poll(); };
constexpr auto move_one = [](const auto& queue) {
  return queue.poll_last_and_offer_first_to("to");
};

// What marks a later copy of a pop.
const std::string second_copy = word("again");

template <class Base>
class WithQueue : public Base {
 protected:
  void push(Strings elements) {
    elements.insert(elements.begin(), {"RPUSH", "queue"});
    this->server.command(elements).check();
  }

  /// Another client's queue, which blocks for at most `block` at a time.
  RBlockingQueue<std::string> queue_blocking_for(Duration block) {
    this->config.heartbeat_interval = block;
    return {this->connect(), "queue"};
  }

  Client client = this->connect();
  RBlockingQueue<std::string> queue{client, "queue"};
};

using Pop = WithQueue<AnyPathTest>;
using LonePop = WithQueue<LonePathTest>;
using Pops = WithQueue<FaultTest>;
REDGRID_ON_EACH_PATH(Pop);
REDGRID_ON_EACH_PATH(LonePop);

TEST_P(LonePop, Q1_PopWhoseReplyIsLostReturnsItsElement) {
  push({"a", "b", "c", "d"});
  const auto dropped = proxy.drop_reply(first_copy);
  EXPECT_EQ(run(queue, poll), "a");
  EXPECT_TRUE(dropped.triggered());
  proxy.drop_reply(first_copy);
  EXPECT_EQ(run(queue, [](const auto& view) { return view.poll_many(2); }), (Strings{"b", "c"}));
  EXPECT_EQ(list("queue"), Strings{"d"});
}

TEST_F(Pops, TakeWorksWhenTheServerAllowsNoFurtherConnection) {
  server.command({"CONFIG", "SET", "maxclients", server.info("connected_clients")}).check();
  push({"a"});
  auto taken = queue.with_timeout(ample).async().take();
  ASSERT_TRUE(ends(taken));
  EXPECT_EQ(taken.get(), "a");
}

TEST_F(Pops, TakeDoesNotOvertakeEarlierCalls) {
  push({"stale"});
  const auto held = proxy.hold_reply(word("LLEN"));
  auto size = queue.async().size();
  ASSERT_TRUE(held.wait());
  const auto blocks = proxy.count_requests(word("BLMOVE"));
  auto cleared = queue.async().clear();
  auto added = queue.async().add("fresh");
  auto taken = queue.async().take();
  ASSERT_TRUE(eventually([&] { return runs_of("lpop") == 1; }));
  held.release();
  EXPECT_EQ(taken.get(), "fresh");
  EXPECT_EQ(blocks.value(), 0);
}

TEST_F(Pops, LongLineOfWaitersIsServedTogether) {
  constexpr std::size_t count = 200;
  std::vector<Future<std::string>> takes;
  Strings elements;
  while (takes.size() < count) {
    takes.push_back(queue.async().take());
    elements.push_back(std::to_string(1000 + takes.size()));
  }
  ASSERT_TRUE(eventually([&] { return server.info("blocked_clients") == "1"; }));
  ASSERT_TRUE(queue.empty());  // answered after every first pop
  const auto turns = proxy.count_requests(word("BLMOVE"));
  push(elements);
  Strings taken;
  for (auto& take : takes) taken.push_back(take.get());
  std::ranges::sort(taken);
  EXPECT_EQ(taken, elements);
  EXPECT_LT(turns.value(), count / 2);
}

TEST_P(LonePop, Q1_MoveWhoseReplyIsLostHappensOnce) {
  push({"a", "b"});
  const auto dropped = proxy.drop_reply(first_copy);
  EXPECT_EQ(run(queue, move_one), "b");
  EXPECT_TRUE(dropped.triggered());
  EXPECT_EQ(list("to"), Strings{"b"});
}

TEST_P(LonePop, Q1_LateCopyOfAPopMeetsAnExpiringReceipt) {
  push({"a", "b"});
  const auto late = proxy.hold_request(first_copy);
  EXPECT_EQ(run(queue, poll), "a");
  client.shutdown();  // which drops the receipts that it can
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(list("queue"), Strings{"b"});
  const Strings receipts = keys("*receipt*");
  ASSERT_EQ(receipts.size(), 1U);
  EXPECT_GT(time_to_live(receipts[0]), 0);
}

TEST_P(LonePop, Q1_LateCopyOfAPopThatFoundNothingTakesNothing) {
  const auto late = proxy.hold_request(first_copy);
  EXPECT_EQ(run(queue, poll), std::nullopt);
  push({"a"});
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(list("queue"), Strings{"a"});
}

TEST_P(Pop, Q1_ReceiptOfAnAnsweredPopIsDropped) {
  push({"a"});
  EXPECT_EQ(run(client, queue, poll), "a");
  EXPECT_EQ(run(client, queue, poll), std::nullopt);
  EXPECT_TRUE(vanishes("*"));
}

TEST_P(Pop, Q1_TimedOutPopPutsItsElementBack) {
  push({"a", "b"});
  const auto reply = proxy.hold_reply(first_copy);
  EXPECT_EQ(errc_of([&] { return run(client, queue.with_timeout(brief), poll); }), Errc::timeout);
  ASSERT_TRUE(reply.wait());
  reply.release();
  EXPECT_TRUE(eventually([&] { return runs_of("lpush") == 1; }));
  EXPECT_EQ(list("queue"), (Strings{"a", "b"}));
}

TEST_P(Pop, Q1_PopThatIsOutOfResendsPutsItsElementBack) {
  config.retry_attempts = 0;
  const Client once = connect();
  push({"a", "b"});
  proxy.drop_reply(first_copy);
  EXPECT_EQ(errc_of([&] { return run(once, RQueue<std::string>(once, "queue"), poll); }),
            Errc::unreachable);
  EXPECT_TRUE(becomes("queue", {"a", "b"}));
}

TEST_F(Pops, Q1_MergedPopsWhoseReplyIsLostGetTheirOwnElements) {
  push({"a", "b", "c", "d"});
  Batch batch(client);
  std::vector<Future<std::optional<std::string>>> pops(3);
  for (auto& pop : pops) pop = queue.in(batch).poll();
  const auto dropped = proxy.drop_reply(first_copy);
  batch.execute();
  EXPECT_TRUE(dropped.triggered());
  for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(pops[i].get(), std::string(1, "abc"[i]));
  EXPECT_EQ(list("queue"), Strings{"d"});
}

TEST_F(Pops, Q1_CancelledPopsGoBackInOrderAndOnce) {
  push({"a", "b", "c", "d"});
  Batch batch(client);
  for (int i = 0; i < 3; ++i) static_cast<void>(queue.in(batch).poll());
  const auto reply = proxy.hold_reply(first_copy);
  auto all = batch.execute_async();
  ASSERT_TRUE(reply.wait());
  all.cancel();
  const auto restored = proxy.drop_reply(first_copy);
  reply.release();
  ASSERT_TRUE(restored.wait());
  EXPECT_EQ(queue.async().read_all().get(), (Strings{"a", "b", "c", "d"}));
}

TEST_P(LonePop, Q1_TakeWhoseReplyIsLostReturnsItsElement) {
  const auto patient = queue_blocking_for(100ms);
  push({"a", "b"});
  const auto dropped = proxy.drop_reply(first_copy);
  EXPECT_EQ(run(patient, [](const auto& view) { return view.take(); }), "a");
  EXPECT_TRUE(dropped.triggered());
  EXPECT_EQ(list("queue"), Strings{"b"});
}

TEST_F(Pops, Q1_LateCopyOfATakeTakesNothing) {
  push({"a", "b"});
  const auto late = proxy.hold_request("BLMOVE");
  EXPECT_EQ(queue.take(), "a");
  ASSERT_TRUE(late.deliver());
  EXPECT_TRUE(eventually([&] { return runs_of("eval") == 2; }));
  EXPECT_EQ(list("queue"), Strings{"b"});
}

TEST_P(LonePop, Q1_TakeStoppedAsItsElementIsOnTheWayReturnsIt) {
  const auto reply = proxy.hold_reply(first_copy);
  std::stop_source stop;
  auto element = in_background(
      [&] { return run(queue, [&](const auto& view) { return view.take(stop.get_token()); }); });
  EXPECT_TRUE(someone_blocks());
  push({"a"});
  EXPECT_TRUE(reply.wait());
  stop.request_stop();
  EXPECT_EQ(element.get(), "a");
  reply.release();
  EXPECT_TRUE(vanishes("*"));
  EXPECT_EQ(runs_of("lpush"), 0);
}

TEST_F(Pops, Q1_ElementPushedAfterATakeIsCancelledStays) {
  auto element = queue.async().take();
  ASSERT_TRUE(someone_blocks());
  element.cancel();
  EXPECT_EQ(errc_in(element), Errc::cancelled);
  element = {};
  push({"a"});
  EXPECT_TRUE(vanishes("*receipt*"));
  EXPECT_EQ(list("queue"), Strings{"a"});
  EXPECT_EQ(runs_of("lpop"), 0);
}

TEST_F(Pops, Q1_ElementForADroppedTakeGoesBack) {
  static_cast<void>(queue.async().take());
  ASSERT_TRUE(someone_blocks());
  push({"a", "b"});
  EXPECT_TRUE(eventually([&] { return runs_of("lpush") == 1; }));
  EXPECT_EQ(list("queue"), (Strings{"a", "b"}));
}

TEST_F(Pops, Q1_TakeCancelledWhileTheServerIsAwayPutsItsElementBack) {
  const auto reply = proxy.hold_reply(first_copy);
  push({"a"});
  auto element = queue.with_timeout(50ms).async().take();
  ASSERT_TRUE(reply.wait());
  proxy.refuse_connections();
  proxy.close_connections();
  element.cancel();
  EXPECT_EQ(errc_in(element), Errc::cancelled);
  proxy.heal();
  EXPECT_TRUE(becomes("queue", {"a"}));
}

// The block has found nothing, and its reply arrives just before that of the last look.
class TimedPop : public WithQueue<FaultTest> {
 protected:
  template <class Wait>
  std::optional<std::string> with_a_push_at_the_deadline(Wait wait) {
    const auto own = queue_blocking_for(10ms);
    const auto empty_block = proxy.hold_reply("BLMOVE");
    const auto last_look = proxy.hold_reply(second_copy);
    Future<std::optional<std::string>> element = wait(own.async(), 600ms);
    EXPECT_TRUE(eventually([&] { return runs_of("lpop") + runs_of("lmove") > 0; }));
    push({"a"});
    EXPECT_TRUE(last_look.wait());
    empty_block.release();
    std::this_thread::sleep_for(50ms);
    last_look.release();
    return element.get();
  }
};

TEST_F(TimedPop, Q1_ElementPushedAsAPollTimesOutIsReturnedOrStays) {
  const auto element =
      with_a_push_at_the_deadline([](const auto& view, auto wait) { return view.poll(wait); });
  EXPECT_TRUE(becomes("queue", element ? Strings() : Strings{"a"}));
}

TEST_F(TimedPop, Q1_ElementPushedAsAMoveTimesOutIsReturnedOrStays) {
  const auto element = with_a_push_at_the_deadline(
      [](const auto& view, auto wait) { return view.poll_last_and_offer_first_to("to", wait); });
  EXPECT_EQ(list(element ? "to" : "queue"), Strings{"a"});
}

TEST_F(Pops, Q1_WaitingMoveThatGetsNoReplyInTimeHappensOnce) {
  const auto hasty = queue_blocking_for(10ms).with_timeout(100ms);
  push({"a", "b"});
  const auto never_answered = proxy.hold_reply(first_copy);
  EXPECT_EQ(hasty.poll_last_and_offer_first_to("to", ample), "b");
  EXPECT_TRUE(never_answered.triggered());
  EXPECT_EQ(list("to"), Strings{"b"});
  never_answered.release();
}

TEST_F(Pops, Q1_WaitingMoveThatIsNeverAnsweredSaysSo) {
  push({"a"});
  const auto reply = proxy.hold_reply(first_copy);
  auto moved = queue.with_timeout(50ms).async().poll_last_and_offer_first_to("to", brief);
  ASSERT_TRUE(reply.wait());
  proxy.refuse_connections();
  proxy.close_connections();
  EXPECT_EQ(errc_in(moved), Errc::outcome_unknown);
  proxy.heal();
}

TEST_F(Pops, Q1_EveryElementArrivesOnceAmidTimeoutsCancelsAndClosedConnections) {
  constexpr int count = 300;
  config.retry_attempts = 1000;
  config.heartbeat_interval = 50ms;
  std::atomic<int> taken = 0;
  std::stop_source enough;
  const auto consume = [&](const RBlockingQueue<int>& own, unsigned seed) {
    std::minstd_rand random(seed);
    std::vector<int> elements;
    while (!enough.stop_requested()) {
      auto future = own.async().poll(std::chrono::microseconds(random() % 3000));
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 1000));
      if (random() % 3 == 0) future.cancel();
      if (random() % 8 == 0) continue;
      if (const auto result = future.result(); result && *result) {
        elements.push_back(**result);
        ++taken;
      }
    }
    return elements;
  };
  std::vector<std::future<std::vector<int>>> consumers;
  for (const Client& each : {connect(), connect()}) {
    for (int i = 0; i < 2; ++i) {
      const auto seed = static_cast<unsigned>(consumers.size() + 1);
      consumers.push_back(in_background([=] { return consume({each, "queue"}, seed); }));
    }
  }
  for (int i = 0; i < count; ++i) {
    push({std::to_string(i)});
    std::this_thread::sleep_for(1ms);
    if (i % 30 == 15) proxy.close_connections();
  }
  EXPECT_TRUE(eventually([&] { return taken >= count; }));
  enough.request_stop();

  std::vector<int> all;
  for (auto& consumer : consumers) std::ranges::copy(consumer.get(), std::back_inserter(all));
  std::ranges::sort(all);
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(all, expected);
  EXPECT_EQ(list("queue"), Strings());
}

}  // namespace
}  // namespace redgrid::test
