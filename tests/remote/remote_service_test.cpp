#include <algorithm>
#include <limits>
#include <memory>
#include <thread>
#include <vector>

#include "remote/desk.hpp"
#include "support/failures.hpp"

namespace redgrid::test {

// What a process built from another version might believe.
struct OtherDesk {
  std::string echo(const std::string& first, const std::string& second);
  int add(const std::string& small, int large);
  int note(const std::string& text);
  void missing();
  // Names that a proxy must leave free.
  void call();
  void name();
};

}  // namespace redgrid::test

REDGRID_REMOTE_INTERFACE(redgrid::test::OtherDesk, "Desk", echo, add, note, missing, call, name);

namespace redgrid::test {
namespace {

using Strings = std::vector<std::string>;

class Remote : public ObjectTest, public ::testing::WithParamInterface<Codec> {
 protected:
  [[nodiscard]] Subscription serve(std::size_t workers = 1) const {
    return RRemoteService(server, "office").register_service<Desk>(desk, workers);
  }
  [[nodiscard]] bool holding(int count) const {
    return eventually([&] { return desk->holding == count; });
  }
  [[nodiscard]] bool queued(std::size_t count) const {
    return eventually([&] { return service.get_pending_invocations<Desk>() == count; });
  }
  [[nodiscard]] std::string queue_key() const { return "{" + key("office") + ":Desk}"; }

  Client server = connect();
  std::shared_ptr<Desk> desk = std::make_shared<Desk>();
  RRemoteService service{client, "office", GetParam()};
  RemoteProxy<Desk> proxy = service.get<Desk>(patient);
};

class RemoteValues : public Remote {};

// One codec for each form of the messages, but all of them for values.
INSTANTIATE_TEST_SUITE_P(, Remote, ::testing::Values(Codec::plain, Codec::jackson));
INSTANTIATE_TEST_SUITE_P(, RemoteValues,
                         ::testing::Values(Codec::plain, Codec::typed_json, Codec::jackson,
                                           Codec::kryo));

TEST_P(RemoteValues, TravelBothWays) {
  const Subscription serving = serve();
  for (const std::string& text :
       Strings{"", "null", "-", R"(a"],\:{é)", std::string(1 << 20, 'x')}) {
    EXPECT_EQ(proxy.echo(text), text);
  }
  constexpr auto largest = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(proxy.async().add(-1, largest).get(), largest - 1);
  EXPECT_EQ(proxy.twice({std::byte{0xff}}), Bytes(2, std::byte{0xff}));
  EXPECT_EQ(proxy.half(3.0F), 1.5);
  EXPECT_EQ(proxy.half(std::nullopt), std::nullopt);
  proxy.note("done");
  EXPECT_EQ(desk->notes.items(), Strings{"done"});
}

TEST_P(Remote, AnExceptionArrivesAsARemoteError) {
  const Subscription serving = serve();
  EXPECT_FAILS(Errc::remote_error, proxy.fail("out of tea"));
  EXPECT_TRUE(mentions(message_of([&] { proxy.fail("out of\ntea"); }), R"(out of\ntea)"));
  EXPECT_EQ(proxy.echo("alive"), "alive");
}

TEST_P(Remote, AMismatchedInterfaceIsExplainedAndKeepsTheWorker) {
  const Subscription serving = serve();
  const auto other = service.get<OtherDesk>(patient);
  EXPECT_FAILS(Errc::remote_error, other.call());
  EXPECT_FAILS(Errc::remote_error, other.name());
  EXPECT_TRUE(mentions(message_of([&] { other.missing(); }), "there is no method"));
  EXPECT_TRUE(mentions(message_of([&] { other.fire_and_forget().missing(); }), "no method"));
  EXPECT_TRUE(mentions(message_of([&] { other.echo("a", "b"); }), "takes 1 argument(s), not 2"));
  EXPECT_TRUE(mentions(message_of([&] { other.add("a", 1); }), "cannot read an argument"));
  EXPECT_FAILS(Errc::decode_failed, other.note("returns nothing"));
  EXPECT_EQ(proxy.echo("alive"), "alive");
}

TEST_P(Remote, AnUnreadableRequestIsAnsweredIfItNamesACallerAndElseLogged) {
  const std::string caller = key("caller");
  const Strings requests{"", "\x01\x02", "redgrid199:", R"({"id":"cut)",
                         R"({"id":"4","executorId":")" + caller + R"(","methodName":"echo"})"};
  for (std::size_t i = 0; i < requests.size(); ++i) {
    client.command("HSET", queue_key() + ":tasks", i, requests[i]);
    client.command("RPUSH", queue_key(), i, "an id without a request");
  }
  const Subscription serving = serve();
  EXPECT_EQ(proxy.echo("alive"), "alive");
  EXPECT_TRUE(log.gets("names no caller"));
  const std::string replies = "{remote_response}:" + caller;
  ASSERT_TRUE(eventually([&] { return client.command("LLEN", replies).integer() == 1; }));
  EXPECT_TRUE(mentions(client.command("LPOP", replies).text(), "the message has no options"));
}

TEST_P(Remote, RegistersThroughTheAsyncView) {
  const auto async = service.async();
  Future<std::string> echoed = async.get<Desk>(patient).echo("early");
  ASSERT_TRUE(eventually([&] { return async.get_pending_invocations<Desk>().get() == 1; }));

  Future<Subscription> registered = async.register_service<Desk>(desk, 2);
  const Subscription serving = registered.get();
  EXPECT_EQ(echoed.get(), "early");
}

TEST_P(Remote, AnAsyncRegistrationThatFailsOrIsDroppedLetsGoOfItsObject) {
  static_cast<void>(service.async().register_service<Desk>(desk));
  EXPECT_TRUE(eventually([&] { return desk.use_count() == 1; }));

  client.command("SET", queue_key(), "no list");
  Future<Subscription> refused = service.async().register_service<Desk>(desk);
  EXPECT_FAILS(Errc::wrong_type, refused.get());
  EXPECT_TRUE(eventually([&] { return desk.use_count() == 1; }));
}

TEST_P(Remote, EveryCallerGetsItsOwnResult) {
  const Subscription first = serve(4);
  const Subscription second = RRemoteService(client, "office").register_service<Desk>(desk, 2);
  std::vector<Future<std::int64_t>> sums(1500);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = proxy.async().add(static_cast<int>(i), 1);
  std::vector<std::jthread> threads(16);
  for (std::int64_t own = 0; auto& thread : threads) {
    thread = std::jthread([this, own = own += 1000] {
      for (int i = 0; i < 50; ++i) EXPECT_EQ(proxy.add(i, own), own + i);
    });
  }
  for (std::size_t i = 0; i < sums.size(); ++i) EXPECT_EQ(sums[i].get(), i + 1);
}

TEST_P(Remote, RunsAsManyAtOnceAsItHasWorkersAndLeavesTheRestToOthers) {
  const Subscription serving = serve(3);
  // After these it takes calls ahead.
  for (int i = 0; i < 100; ++i) proxy.add(i, i);
  std::vector<Future<bool>> held(8);
  for (auto& call : held) call = proxy.async().hold();
  EXPECT_TRUE(holding(3));
  EXPECT_TRUE(queued(5));

  const Subscription helping = RRemoteService(client, "office").register_service<Desk>(desk, 5);
  EXPECT_TRUE(holding(8));
  desk->open();
  for (auto& call : held) EXPECT_TRUE(call.get());
}

TEST_P(Remote, FireAndForgetWaitsOnlyForTheAck) {
  service.get<Desk>({.ack_timeout = std::nullopt}).fire_and_forget().note("before any server");
  EXPECT_EQ(service.get_pending_invocations<Desk>(), 1);
  const Subscription serving = serve(2);
  EXPECT_EQ(desk->notes.first(1), Strings{"before any server"});

  proxy.fire_and_forget().hold();
  EXPECT_TRUE(holding(1));
  proxy.fire_and_forget().async().fail("unheard").get();
  EXPECT_TRUE(log.gets("unheard"));
}

TEST_P(Remote, E5_ACallThatTimesOutInTheQueueNeverRuns) {
  EXPECT_FAILS(Errc::timeout, service.get<Desk>({.ack_timeout = 20ms}).note("no ack"));
  EXPECT_FAILS(Errc::timeout,
               service.get<Desk>({.ack_timeout = 20ms}).fire_and_forget().note("no"));
  EXPECT_EQ(client.command("EXISTS", queue_key(), queue_key() + ":tasks").integer(), 0);
  const Subscription serving = serve();
  proxy.note("in time");
  EXPECT_EQ(desk->notes.items(), Strings{"in time"});
}

TEST_P(Remote, E5_AnAckTimeoutThatRacesAWorkerMeansThatTheCallNeverRuns) {
  Strings succeeded;
  Strings in_doubt;
  const auto hasty = service.get<Desk>({.ack_timeout = 1ms}).async();
  for (int round = 0; round < 20; ++round) {
    std::vector<Future<void>> calls(20);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      calls[i] = hasty.note(std::to_string(round) + ':' + std::to_string(i));
    }
    const Subscription serving = serve();
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const std::optional<Errc> error = errc_of([&] { calls[i].get(); });
      if (error == Errc::timeout) continue;
      (error ? in_doubt : succeeded).push_back(std::to_string(round) + ':' + std::to_string(i));
    }
  }
  Strings ran = desk->notes.items();
  for (const std::string& call : in_doubt) std::erase(ran, call);
  std::ranges::sort(ran);
  std::ranges::sort(succeeded);
  EXPECT_EQ(ran, succeeded);
}

TEST_P(Remote, AMethodMayOutlastTheAckTimeout) {
  const Subscription serving = serve();
  Future<bool> held;
  // A busy machine may miss the ack.
  ASSERT_TRUE(eventually([&] {
    if (!held.valid() || held.ready())
      held = service.get<Desk>({.ack_timeout = 50ms}).async().hold();
    return desk->holding == 1;
  }));
  std::this_thread::sleep_for(100ms);
  desk->open();
  EXPECT_TRUE(held.get());
}

TEST_P(Remote, CancellingAQueuedCallWithdrawsIt) {
  Future<void> call = proxy.async().note("never");
  ASSERT_TRUE(queued(1));
  call.cancel();
  EXPECT_FAILS(Errc::cancelled, call.get());
  EXPECT_EQ(service.get_pending_invocations<Desk>(), 0);
}

TEST_P(Remote, CancellingARunningCallStopsItsToken) {
  const Subscription serving = serve();
  std::stop_source stop;
  const std::jthread canceller([&] {
    EXPECT_TRUE(holding(1));
    stop.request_stop();
  });
  EXPECT_FAILS(Errc::cancelled, proxy.hold(stop.get_token()));
  EXPECT_TRUE(holding(0));
  EXPECT_EQ(proxy.echo("alive"), "alive");
}

TEST_P(Remote, EndingARegistrationStopsAndAnswersWhatRunsAndLeavesTheRest) {
  Subscription serving = serve();
  Future<bool> held = proxy.async().hold();
  ASSERT_TRUE(holding(1));
  Future<std::string> next = proxy.async().echo("next");
  serving.unsubscribe();
  EXPECT_EQ(desk->holding, 0);
  EXPECT_EQ(desk.use_count(), 1);
  EXPECT_FALSE(held.get());
  EXPECT_TRUE(queued(1));
  serving = serve();
  EXPECT_EQ(next.get(), "next");
}

TEST_P(Remote, ShutdownEndsBothSides) {
  const Subscription serving = serve();
  Future<bool> held = proxy.async().hold();
  ASSERT_TRUE(holding(1));
  server.shutdown();
  EXPECT_FALSE(held.get());

  Future<void> waiting = proxy.async().note("never");
  ASSERT_TRUE(queued(1));
  client.shutdown();
  EXPECT_FAILS(Errc::shut_down, waiting.get());
  EXPECT_FAILS(Errc::shut_down, proxy.note("never"));
  client = connect();
  EXPECT_EQ(RRemoteService(client, "office").get_pending_invocations<Desk>(), 0);
}

TEST_P(Remote, RefusesBadArguments) {
  EXPECT_FAILS(Errc::invalid_argument, serve(0));
  EXPECT_FAILS(Errc::invalid_argument, service.register_service<Desk>(nullptr));
  EXPECT_FAILS(Errc::invalid_argument, service.get<Desk>({.ack_timeout = 0s}));
  EXPECT_FAILS(Errc::encode_failed,
               RRemoteService(client, "office", Codec::jackson).get<Desk>().echo("\xff"));
  client.command("SET", queue_key(), "no list");
  EXPECT_FAILS(Errc::wrong_type, serve());
  EXPECT_FAILS(Errc::wrong_type, proxy.echo("a"));
}

}  // namespace
}  // namespace redgrid::test
