#include <array>
#include <atomic>
#include <latch>
#include <stdexcept>
#include <string>
#include <vector>

#include <pthread.h>

#include <redgrid/events.hpp>
#include <redgrid/health.hpp>
#include <redgrid/metrics.hpp>
#include <redgrid/values/atomic.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Events = ObjectTest;

std::string thread_name() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

TEST_F(Events, AnObserverHearsOfEachRequestInOrder) {
  const Collector<CommandEvent> seen;
  const Subscription observing = observe_commands(client, seen.adder());
  const RAtomicLong number(client, "number");
  const auto before = std::chrono::system_clock::now();
  number.set(1);
  EXPECT_FAILS(Errc::wrong_type, client.command("hget", key("number"), "field"));
  client.eval(Script("return 1"));
  Batch batch(client, BatchMode::atomic);
  const auto first = number.in(batch).increment_and_get();
  const auto second = number.in(batch).get();
  batch.execute();

  const std::vector<CommandEvent> events = seen.first(4);
  ASSERT_EQ(events.size(), 4U);
  EXPECT_EQ(events[0].command, "MSET");
  EXPECT_EQ(events[0].type, "RAtomicLong");
  EXPECT_EQ(events[0].key, key("number"));
  EXPECT_FALSE(events[0].server.empty());
  EXPECT_GT(events[0].start, before - 1min);
  EXPECT_GT(events[0].duration, 0ns);
  EXPECT_FALSE(events[0].error);
  EXPECT_EQ(events[1].command, "HGET");
  EXPECT_EQ(events[1].error, Errc::wrong_type);
  EXPECT_EQ(events[2].command, "EVAL");
  EXPECT_EQ(events[3].command, "MULTI");
  EXPECT_EQ(events[3].calls, 2U);
}

TEST_F(Events, ListenersRunOnTheCallbackPoolUntilUnsubscribed) {
  const Collector<std::string> threads;
  const auto note = [add = threads.adder()](const auto& /*event*/) { add(thread_name()); };
  Subscription observing = observe_commands(client, note);
  client.async().command("PING").get();
  EXPECT_EQ(threads.first(1), std::vector<std::string>{"redgrid-call"});

  const Collector<CommandEvent> later;
  const Subscription other = observe_commands(client, later.adder());
  observing.unsubscribe();
  client.command("PING");
  EXPECT_EQ(later.first(1).size(), 1U);
  EXPECT_EQ(threads.items().size(), 1U);

  const Subscription listening = observe_connections(client, note);
  EXPECT_EQ(threads.first(2).at(1), "redgrid-call");
}

TEST_F(Events, ASlowObserverMissesEventsAndHoldsUpNoCall) {
  // Long keys fill the observer's queue with few calls.
  const RAtomicLong number(client, std::string(1'000'000, 'k'));
  constexpr int calls = 20;
  std::latch may_go_on(1);
  std::atomic<int> heard = 0;
  const Collector<std::string> errors;
  const Subscription observing = observe_commands(
      client,
      [&](const CommandEvent& /*event*/) {
        ++heard;
        may_go_on.wait();
      },
      [add = errors.adder()](const Error& error) { add(error.what()); });
  for (int i = 0; i < calls; ++i) {
    EXPECT_NO_THROW(static_cast<void>(number.get()));
    EXPECT_TRUE(eventually([&] { return heard == 1; }));
  }
  may_go_on.count_down();
  EXPECT_TRUE(mentions(errors.first(1).at(0), "4 events were dropped"));
  EXPECT_EQ(heard, calls - 4);
}

TEST_F(Events, WhatAListenerThrowsIsLogged) {
  const Subscription observing =
      observe_commands(client, [](const CommandEvent&) { throw std::runtime_error("no tracer"); });
  client.command("PING");
  EXPECT_TRUE(log.gets("no tracer"));
}

TEST_F(Events, AnEmptyListenerAndAClientThatIsShutDownAreRefused) {
  EXPECT_FAILS(Errc::invalid_argument, observe_commands(client, nullptr));
  client.shutdown();
  EXPECT_FAILS(Errc::shut_down, observe_connections(client, [](const ConnectionEvent&) {}));
}

TEST_F(Events, AClientIsHealthyUntilItIsShutDown) {
  EXPECT_TRUE(check_health(client, 20s).ok());
  EXPECT_TRUE(check_health_async(client, 20s).get().ok());
  EXPECT_EQ(metrics(client).commands.requests, 0U);
  client.shutdown();
  EXPECT_TRUE(mentions(check_health(client).problems.at(0), "shut down"));
  EXPECT_FALSE(check_health_async(client).get().ok());
}

}  // namespace
}  // namespace redgrid::test
