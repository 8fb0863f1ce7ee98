#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <latch>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/queues/reliable_queue.hpp>
#include <redgrid/stream.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Queue = RReliableQueue<int>;
using Ints = std::vector<int>;
using Clock = std::chrono::steady_clock;

constexpr auto ample = 20s;

Ints first_numbers(std::size_t count) {
  Ints numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Receives and acknowledges all that is ready.
Ints drain(const Queue& queue) {
  Ints values;
  for (auto got = queue.poll_many(SIZE_MAX); !got.empty(); got = queue.poll_many(SIZE_MAX)) {
    std::vector<Future<bool>> answers;
    for (Message<int>& message : got) {
      values.push_back(message.value());
      answers.push_back(queue.async().acknowledge(message));
    }
    for (auto& answer : answers) EXPECT_TRUE(answer.get());
  }
  return values;
}

class ReliableQueue : public ObjectTest {
 protected:
  /// The queue on a client whose waiters never look again by themselves.
  [[nodiscard]] Queue elsewhere() {
    config.recheck_interval = 1h;
    return {connect(), "jobs"};
  }

  [[nodiscard]] bool leaves_no_keys() const {
    return eventually([&] { return stored_keys().empty(); });
  }

  Queue queue{client, "jobs"};
};

TEST_F(ReliableQueue, KeepsAMessageUntilItIsAcknowledged) {
  EXPECT_FALSE(queue.poll());
  const std::string id = queue.add(7);
  Message<int> message = queue.poll().value();
  EXPECT_EQ(message.id(), id);
  EXPECT_EQ(message.value(), 7);
  EXPECT_EQ(message.deliveries(), 1);
  EXPECT_TRUE(message.held());
  EXPECT_FALSE(queue.poll());
  EXPECT_EQ(queue.get(id), 7);
  EXPECT_EQ(queue.counts(), (MessageCounts{0, 0, 1}));

  EXPECT_TRUE(queue.acknowledge(message));
  EXPECT_FALSE(message.held());
  EXPECT_FALSE(message.stop_token().stop_requested());
  EXPECT_FALSE(queue.acknowledge(message));
  EXPECT_FALSE(queue.reject(message));
  EXPECT_FALSE(queue.contains(id));
  EXPECT_EQ(queue.get(id), std::nullopt);
  EXPECT_TRUE(leaves_no_keys());
}

TEST_F(ReliableQueue, KeepsTheOrderOfManyMessages) {
  const Ints numbers = first_numbers(9000);
  EXPECT_EQ(queue.add_all(numbers).size(), numbers.size());
  EXPECT_TRUE(queue.add_all({}).empty());
  EXPECT_TRUE(queue.poll_many(0).empty());
  EXPECT_TRUE(queue.poll_many(0, ample).empty());
  EXPECT_EQ(queue.size(), numbers.size());
  EXPECT_EQ(drain(queue), numbers);
  EXPECT_TRUE(leaves_no_keys());
}

TEST_F(ReliableQueue, CarriesAnyBytes) {
  const RReliableQueue<std::string> texts(client, "odd name: %s\n");
  for (const std::string& text : {std::string(), std::string("1 2 \0\xff %d ", 10)}) {
    texts.add(text);
    Message<std::string> first = texts.take();
    EXPECT_EQ(first.value(), text);
    EXPECT_TRUE(texts.reject(first));
    Message<std::string> second = texts.take();
    EXPECT_EQ(second.value(), text);
    EXPECT_TRUE(texts.acknowledge(second));
  }
}

TEST_F(ReliableQueue, GivesEachMergedCallItsOwnAnswer) {
  Batch adding(client);
  std::vector<Future<std::optional<Message<int>>>> polls;
  for (const int number : first_numbers(60)) queue.in(adding).add(number);
  for (int i = 0; i < 62; ++i) polls.push_back(queue.in(adding).poll());
  adding.execute();

  Batch settling(client, BatchMode::atomic);
  std::vector<Future<bool>> answers;
  for (std::size_t i = 0; i < 60; ++i) {
    Message<int> message = polls[i].get().value();
    EXPECT_EQ(message.value(), i);
    if (i % 7 == 0) queue.remove(message.id());
    answers.push_back(queue.in(settling).acknowledge(message));
  }
  EXPECT_FALSE(polls[60].get());
  settling.execute();
  for (std::size_t i = 0; i < 60; ++i) EXPECT_EQ(answers[i].get(), i % 7 != 0) << i;
  EXPECT_TRUE(leaves_no_keys());
}

TEST_F(ReliableQueue, ServesHigherPrioritiesFirstAndEqualOnesInOrder) {
  queue.add(6);
  queue.add(3, {.priority = 1});
  queue.add(0, {.priority = 255});
  queue.add(4, {.priority = 1});
  queue.add(1, {.priority = 255});
  queue.add(2, {.priority = 254});
  queue.add(5, {.priority = 1});
  queue.add(7, {});
  Message<int> first = queue.take();
  EXPECT_EQ(first.priority(), 255);
  EXPECT_TRUE(queue.release(first));
  EXPECT_EQ(drain(queue), first_numbers(8));
}

TEST_F(ReliableQueue, Q3_DeliversADelayedMessageOnceDueAndNeverEarly) {
  queue.add(2, {.delay = Delay(Duration::forever())});
  EXPECT_EQ(queue.counts(), (MessageCounts{0, 1, 0}));
  const Queue other = elsewhere();
  auto first = other.async().poll(ample);
  const auto start = Clock::now();
  Queue(connect(), "jobs").add(1, {.delay = Delay(150ms)});
  first.wait();
  EXPECT_GE(Clock::now() - start, 150ms);
  EXPECT_LT(Clock::now() - start, ample / 2) << "the waiter was never woken";
  EXPECT_EQ(first.get().value().value(), 1);
}

TEST_F(ReliableQueue, RefusesADuplicateWithinItsWindow) {
  EXPECT_TRUE(queue.add(1, {.deduplication_id = "a"}));
  EXPECT_EQ(drain(queue), Ints{1});
  EXPECT_FALSE(queue.add(2, {.deduplication_id = "a"}));
  const MessageOptions brief{.deduplication_id = "b", .deduplication_window = Ttl(30ms)};
  EXPECT_TRUE(queue.add(3, brief));
  EXPECT_TRUE(eventually([&] { return queue.add(4, brief).has_value(); }));
  EXPECT_FALSE(queue.add(5, {.deduplication_id = "a"}));
  EXPECT_EQ(drain(queue), (Ints{3, 4}));
  queue.clear();
  EXPECT_TRUE(leaves_no_keys());
}

TEST_F(ReliableQueue, MakesADeadLetterAtTheDeliveryLimit) {
  const Queue other = elsewhere();
  auto letter = other.dead_letters().async().take();
  const std::string id = Queue(client, "jobs", {.delivery_limit = 3}).add(1);
  for (unsigned delivery = 1; delivery <= 3; ++delivery) {
    Message<int> message = queue.take();
    EXPECT_EQ(message.deliveries(), delivery);
    // The second is only dropped.
    EXPECT_TRUE(delivery == 2 || queue.reject(message));
  }
  EXPECT_TRUE(queue.empty());
  ASSERT_TRUE(eventually([&] { return letter.ready(); }));
  Message<int> dead = letter.get();
  EXPECT_EQ(dead.id(), id);
  EXPECT_EQ(dead.value(), 1);
  EXPECT_FAILS(Errc::invalid_argument, queue.acknowledge(dead));
  EXPECT_TRUE(queue.dead_letters().acknowledge(dead));
}

TEST_F(ReliableQueue, RejectsToTheTailAndReleasesToTheHead) {
  queue.add_all({0, 1, 2, 3, 4});
  auto got = queue.poll_many(4);
  EXPECT_TRUE(queue.reject(got.at(0)));
  EXPECT_TRUE(queue.release(got.at(1)));
  EXPECT_TRUE(queue.reject(got.at(2), Delay(1h)));
  EXPECT_TRUE(queue.dead_letter(got.at(3)));
  EXPECT_EQ(queue.counts(), (MessageCounts{3, 1, 0}));
  EXPECT_EQ(drain(queue), (Ints{1, 4, 0}));
  EXPECT_EQ(drain(queue.dead_letters()), Ints{3});
}

TEST_F(ReliableQueue, RemovesAMessageInAnyState) {
  const Queue watchful(client, "jobs", {.visibility = Lease(900ms)});
  queue.add(0);
  const Message<int> claimed = watchful.take();
  for (const std::string& id : {claimed.id(), queue.add(1), *queue.add(2, {.priority = 1}),
                                *queue.add(3, {.delay = Delay(1h)})}) {
    EXPECT_TRUE(queue.remove(id));
    EXPECT_FALSE(queue.remove(id));
  }
  EXPECT_TRUE(leaves_no_keys());
  EXPECT_TRUE(eventually([&] { return claimed.stop_token().stop_requested(); }));
}

TEST_F(ReliableQueue, E2_RenewsOnlyTheMessagesThatAreStillHeld) {
  queue.add_all({1, 2});
  auto got = Queue(client, "jobs", {.visibility = Lease(1500ms)}).poll_many(2);
  {
    Batch never_executed(client);
    static_cast<void>(queue.in(never_executed).acknowledge(got.at(1)));
  }
  Message<int> again = elsewhere().poll(ample).value();
  EXPECT_EQ(again.value(), 2);
  EXPECT_EQ(again.deliveries(), 2);
  EXPECT_FALSE(queue.acknowledge(got.at(1)));
  EXPECT_FALSE(queue.poll(200ms));
  EXPECT_TRUE(got.at(0).held());
  EXPECT_TRUE(queue.acknowledge(got.at(0)));
  EXPECT_TRUE(queue.acknowledge(again));
  EXPECT_TRUE(leaves_no_keys());
}

TEST_F(ReliableQueue, Q1_ADroppedFutureGivesItsMessagesBackUncounted) {
  queue.add_all({0, 1, 2});
  queue.async().poll().wait();
  queue.async().poll_many(2).wait();
  queue.async().take().wait();
  ASSERT_TRUE(eventually([&] { return queue.counts().ready == 3; }));
  for (const Message<int>& message : queue.poll_many(3)) EXPECT_EQ(message.deliveries(), 1);
}

TEST_F(ReliableQueue, WakesEveryWaiterThatHasAMessage) {
  const auto other = elsewhere().async();
  std::vector<Future<Message<int>>> takes;
  for (int i = 0; i < 4; ++i) takes.push_back(other.take());
  queue.add(0);
  queue.add(1, {.priority = 1});
  queue.add(2, {.delay = Delay(30ms)});
  queue.add(3, {.delay = Delay(60ms)});
  EXPECT_TRUE(eventually([&] { return std::ranges::all_of(takes, &Future<Message<int>>::ready); }));
}

TEST_F(ReliableQueue, CanBeReadAsAStream) {
  Stream messages(queue);
  auto next = messages.next();
  queue.add(1);
  Message<int> message = next.get();
  EXPECT_EQ(message.value(), 1);
  EXPECT_TRUE(queue.acknowledge(message));
}

TEST_F(ReliableQueue, SkipsIdsWhoseMessagesWereEvicted) {
  queue.add_all({0, 1});
  client.command("DEL", key("jobs"));
  queue.add(2);
  EXPECT_EQ(drain(queue), Ints{2});
  EXPECT_TRUE(leaves_no_keys());
}

TEST_F(ReliableQueue, AWaitEndsOnTimeoutOrStop) {
  EXPECT_FALSE(queue.poll(20ms));
  EXPECT_TRUE(queue.poll_many(5, 20ms).empty());
  std::stop_source stop;
  auto taking = queue.async().take(stop.get_token());
  stop.request_stop();
  EXPECT_FAILS(Errc::cancelled, taking.get());
}

TEST_F(ReliableQueue, RefusesBadInput) {
  const auto ignore = [](Message<int>&) {};
  const Queue blind(client, "jobs", {.visibility = Lease(0s)});
  EXPECT_FAILS(Errc::invalid_argument, blind.poll());
  EXPECT_FAILS(Errc::invalid_argument, blind.consume(ignore));
  EXPECT_FAILS(Errc::invalid_argument, queue.consume(ignore, {.concurrency = 0}));
  const MessageOptions no_window{.deduplication_id = "a", .deduplication_window = Ttl(0s)};
  EXPECT_FAILS(Errc::invalid_argument, queue.add(1, no_window));
  client.command("SET", key("jobs"), "text");
  EXPECT_FAILS(Errc::wrong_type, queue.add(1));
  EXPECT_FAILS(Errc::wrong_type, queue.consume(ignore));
}

TEST_F(ReliableQueue, AnUndecodableMessageBlocksNothing) {
  RReliableQueue<std::string>(client, "jobs").add_all({"seven", "8"});
  {
    auto got = queue.poll_many(2);
    EXPECT_FAILS(Errc::decode_failed, got.at(0).value());
    EXPECT_EQ(got.at(1).value(), 8);
  }
  const Collector<int> values;
  const Collector<Errc> errors;
  const Subscription consumer =
      queue.consume([&](Message<int>& message) { values.add(message.value()); }, {},
                    [&](const Error& error) { errors.add(error.errc()); });
  EXPECT_EQ(values.first(1), Ints{8});
  EXPECT_EQ(errors.first(1), std::vector{Errc::decode_failed});
  EXPECT_EQ(RReliableQueue<std::string>(client, "jobs").dead_letters().take().value(), "seven");
}

TEST_F(ReliableQueue, ConsumersShareTheMessagesAndKeepToTheirConcurrency) {
  const Collector<int> values;
  std::atomic<int> inside = 0;
  const auto handler = [&](Message<int>& message) {
    EXPECT_LE(++inside, 5);
    values.add(message.value());
    std::this_thread::yield();
    --inside;
  };
  const Subscription one = elsewhere().consume(handler, {.concurrency = 3, .prefetch = 20});
  const Subscription two = elsewhere().async().consume(handler, {.concurrency = 2}).get();
  queue.add_all(first_numbers(500));
  EXPECT_TRUE(eventually([&] { return queue.empty(); }));
  Ints seen = values.items();
  std::ranges::sort(seen);
  EXPECT_EQ(seen, first_numbers(500));
}

TEST_F(ReliableQueue, WhatAQuickHandlerHasAheadGoesBackInOrderOnceItStalls) {
  queue.add_all(first_numbers(2000));
  const Collector<int> values;
  std::latch resume(1);
  const Subscription consumer = elsewhere().consume([&](Message<int>& message) {
    values.add(message.deliveries() == 1 ? message.value() : -1);
    if (message.value() == 1000) resume.wait();
  });
  EXPECT_TRUE(eventually([&] { return queue.counts() == MessageCounts{999, 0, 1}; }, ample));
  resume.count_down();
  EXPECT_TRUE(eventually([&] { return queue.empty(); }, ample));
  EXPECT_EQ(values.first(2000), first_numbers(2000));
}

TEST_F(ReliableQueue, AHandlerThatThrowsIsRetriedUpToTheLimit) {
  const Collector<Errc> errors;
  const Subscription consumer = elsewhere().consume(
      [](Message<int>&) { throw std::runtime_error("no"); }, {.retry_delay = {5ms, 10ms}},
      [&](const Error& error) { errors.add(error.errc()); });
  queue.add(1, {.delivery_limit = 3});
  EXPECT_EQ(queue.dead_letters().poll(ample).value().deliveries(), 4);
  EXPECT_EQ(errors.first(3), std::vector(3, Errc::callback_failed));
}

TEST_F(ReliableQueue, AHandlerMaySettleOrKeepItsMessage) {
  queue.add_all({0, 1});
  std::optional<Message<int>> kept;
  std::latch handled(2);
  Subscription consumer = queue.consume([&](Message<int>& message) {
    if (message.value() == 0) {
      queue.dead_letter(message);
    } else {
      kept = std::move(message);
    }
    handled.count_down();
  });
  handled.wait();
  consumer.unsubscribe();
  EXPECT_TRUE(queue.acknowledge(kept.value()));
  EXPECT_EQ(queue.dead_letters().size(), 1);
}

TEST_F(ReliableQueue, UnsubscribingFinishesWhatRunsAndReleasesTheRest) {
  queue.add_all(first_numbers(6));
  std::latch begun(2);
  std::atomic<int> finished = 0;
  Subscription consumer = queue.consume(
      [&](Message<int>&) {
        begun.count_down();
        EXPECT_TRUE(eventually([&] { return queue.counts().ready == 4; }));
        ++finished;
      },
      {.concurrency = 2, .prefetch = 3});
  begun.wait();
  consumer.unsubscribe();
  EXPECT_EQ(finished, 2);
  EXPECT_TRUE(eventually([&] { return queue.size() == 4; }));
  EXPECT_EQ(drain(queue), (Ints{2, 3, 4, 5}));
}

TEST_F(ReliableQueue, K1_AHandlerOrErrorHandlerMayUnsubscribe) {
  for (const bool throws : {false, true}) {
    std::latch ended(1);
    Subscription consumer;
    std::atomic<Subscription*> own = nullptr;
    const auto end = [&] {
      own.load()->unsubscribe();
      ended.count_down();
    };
    consumer =
        queue.consume([&](Message<int>&) { throws ? throw std::runtime_error("no") : end(); }, {},
                      [&](const Error&) { end(); });
    own = &consumer;
    queue.add(1, {.delivery_limit = 1});
    ended.wait();
    EXPECT_TRUE(eventually([&] { return queue.empty(); }));
  }
}

TEST_F(ReliableQueue, K2_ShutdownStopsHandlersAndSendsTheirVerdicts) {
  config.shutdown_timeout = ample;
  const Client leaving = connect();
  queue.add_all({0, 1});
  std::latch begun(1);
  const Subscription consumer =
      Queue(leaving, "jobs")
          .consume(
              [&](Message<int>& message) {
                begun.count_down();
                EXPECT_TRUE(eventually([&] { return message.stop_token().stop_requested(); }));
              },
              {.prefetch = 1});
  begun.wait();
  leaving.shutdown();
  EXPECT_EQ(queue.counts(), (MessageCounts{1, 0, 0}));
  EXPECT_EQ(drain(queue), Ints{1});
}

}  // namespace
}  // namespace redgrid::test
