#include <cstddef>
#include <memory>
#include <vector>

#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "remote/desk.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Strings = std::vector<std::string>;

class RemoteFault : public ::testing::Test {
 protected:
  [[nodiscard]] Client connect(const std::string& url) const {
    Config config = Config::from_url(url);
    config.log_sink = log.sink();
    return Client(config);
  }
  [[nodiscard]] Subscription serve(const Client& client) const {
    return RRemoteService(client).register_service<Desk>(desk);
  }

  testing::RedisServer redis;
  testing::Proxy proxy{redis.port()};
  CapturedLog log;
  Client troubled = connect(proxy.url());
  Client healthy = connect(redis.url());
  std::shared_ptr<Desk> desk = std::make_shared<Desk>();
};

TEST_F(RemoteFault, C1_ARequestWhoseConfirmationIsLostRunsOnce) {
  const Subscription serving = serve(healthy);
  const auto caller = RRemoteService(troubled).get<Desk>(patient);
  const testing::Fault fault = proxy.drop_reply("once first");
  caller.note("once first");
  caller.note("second");
  EXPECT_TRUE(fault.triggered());
  EXPECT_EQ(desk->notes.items(), (Strings{"once first", "second"}));
}

TEST_F(RemoteFault, ARequestIsNotLostWithTheReplyToItsPop) {
  auto call = RRemoteService(healthy).get<Desk>(patient).async().echo("kept");
  ASSERT_TRUE(
      eventually([&] { return RRemoteService(healthy).get_pending_invocations<Desk>() > 0; }));
  const testing::Fault fault = proxy.drop_reply(":tasks");
  const Subscription serving = serve(troubled);
  EXPECT_EQ(call.get(), "kept");
  EXPECT_TRUE(fault.triggered());
}

TEST_F(RemoteFault, BothSidesRideOutClosedConnections) {
  const Subscription serving = serve(troubled);
  auto held = RRemoteService(troubled).get<Desk>(patient).async().hold();
  ASSERT_TRUE(eventually([&] { return desk->holding == 1; }));
  proxy.close_connections();
  desk->open();
  EXPECT_TRUE(held.get());
}

TEST_F(RemoteFault, E5_AnAckTimeoutAfterThePopDoesNotDenyThatTheCallRuns) {
  const auto hasty = RRemoteService(troubled).get<Desk>({.ack_timeout = 1ms});
  // The caller cannot withdraw before it has heard that the request is queued.
  const testing::HeldReply queued = proxy.hold_reply(":tasks");
  auto call = hasty.async().hold();
  ASSERT_TRUE(queued.wait());
  const Subscription serving = serve(healthy);
  ASSERT_TRUE(eventually([&] { return desk->holding == 1; }));
  const testing::HeldReply withdrawal = proxy.hold_reply("lrem");
  queued.release();
  ASSERT_TRUE(withdrawal.wait());
  withdrawal.release();
  desk->open();
  EXPECT_TRUE(call.get());
}

TEST_F(RemoteFault, E5_ACallWithoutAResultEndsAndItsStrayReplyExpires) {
  const Subscription serving = serve(healthy);
  const auto caller = RRemoteService(troubled).get<Desk>({std::nullopt, 200ms});
  // A busy machine may leave a call in the queue.
  bool unknown = false;
  ASSERT_TRUE(eventually([&] {
    unknown |= errc_of([&] { return caller.hold(); }) == Errc::outcome_unknown;
    return desk->holding == 1;
  }));
  EXPECT_TRUE(unknown);
  troubled.shutdown();
  desk->open();

  Strings lists;
  ASSERT_TRUE(eventually([&] {
    lists = redis.command({"KEYS", "{remote_response}:*"}).texts();
    return !lists.empty();
  }));
  EXPECT_GT(redis.command({"PTTL", lists[0]}).integer(), 0);
}

TEST_F(RemoteFault, E5_ACallEndsWhileRedisIsCutOff) {
  const auto caller = RRemoteService(troubled).get<Desk>({10ms, 500ms});
  auto call = caller.async().echo("unheard");
  proxy.cut();
  EXPECT_FALSE(call.result());
  proxy.heal();
  proxy.close_connections();
}

TEST_F(RemoteFault, ACancelledCallThatAServerGivesBackIsWithdrawn) {
  const RRemoteService service(healthy);
  auto call = service.get<Desk>(patient).async().note("never");
  ASSERT_TRUE(eventually([&] { return service.get_pending_invocations<Desk>() == 1; }));
  // As a server that has taken it ahead, and then finds no worker for it.
  redis.command({"RENAME", "{redisson_rs:Desk}", "id in hand"});
  redis.command({"RENAME", "{redisson_rs:Desk}:tasks", "request in hand"});
  call.cancel();
  EXPECT_FAILS(Errc::cancelled, call.get());
  redis.command({"RENAME", "id in hand", "{redisson_rs:Desk}"});
  redis.command({"RENAME", "request in hand", "{redisson_rs:Desk}:tasks"});
  EXPECT_TRUE(eventually([&] { return service.get_pending_invocations<Desk>() == 0; }));
}

TEST_F(RemoteFault, ABacklogThatNobodyWaitsForIsNotTakenAhead) {
  constexpr std::size_t backlog = 200;
  const auto mailbox = RRemoteService(healthy).get<Desk>({std::nullopt}).fire_and_forget();
  for (std::size_t i = 0; i < backlog; ++i) mailbox.note("letter");
  const Subscription serving = serve(healthy);
  ASSERT_EQ(desk->notes.first(backlog).size(), backlog);
  // Each pop that takes something deletes its requests in one command.
  EXPECT_TRUE(mentions(redis.command({"INFO", "commandstats"}).text(), "cmdstat_hdel:calls=200,"));
}

TEST_F(RemoteFault, ARequestThatADeadCallerLeftLongAgoDoesNotRun) {
  redis.command({"HSET", "{redisson_rs:Desk}:tasks", "1",
                 R"({"id":"1","executorId":"redgrid:dead","methodName":"note","date":1000,)"
                 R"("args":["[Ljava.lang.Object;",["old"]],"options":{"ackTimeoutInMillis":1}})"});
  redis.command({"RPUSH", "{redisson_rs:Desk}", "1"});
  const Subscription serving = serve(healthy);
  RRemoteService(healthy).get<Desk>(patient).note("new");
  EXPECT_EQ(desk->notes.items(), Strings{"new"});
}

}  // namespace
}  // namespace redgrid::test
