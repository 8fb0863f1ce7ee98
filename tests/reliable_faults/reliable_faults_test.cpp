#include <string>

#include <redgrid/queues/reliable_queue.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using testing::Process;
using Queue = RReliableQueue<int>;

constexpr auto ample = 20s;
// Marks the first copy of any request that leaves a receipt.
constexpr auto first_copy = "$5\r\nfirst\r\n";

/// A server of its own behind a proxy. Waiters never look again by themselves.
class ReliableFaults : public ::testing::Test {
 protected:
  [[nodiscard]] static Client connect(const std::string& url) {
    Config config = Config::from_url(url);
    config.timeout = ample;
    config.recheck_interval = 1h;
    config.reconnect_delay = {5ms, 20ms};
    config.log_sink = nullptr;
    return Client(config);
  }

  /// Another process, which has taken the message `value`.
  [[nodiscard]] Process holder_of(int value) const {
    Process holder({MESSAGE_HOLDER, server.url()}, {.piped = true});
    EXPECT_EQ(holder.read_line(ample), std::to_string(value));
    return holder;
  }

  /// The result of `action`, whose first reply is lost.
  auto losing_a_reply(auto action) {
    const auto fault = proxy.drop_reply(first_copy);
    auto result = action();
    EXPECT_TRUE(fault.wait());
    return result;
  }

  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  Queue queue{connect(proxy.url()), "jobs"};
  Queue bystander{connect(server.url()), "jobs"};
};

TEST_F(ReliableFaults, Q5_TheMessageOfAKilledConsumerGoesToAWaiter) {
  queue.add(7);
  Process holder = holder_of(7);
  auto waiter = queue.async().take();
  holder.kill();
  ASSERT_TRUE(eventually([&] { return waiter.ready(); }, ample));
  Message<int> message = waiter.get();
  EXPECT_EQ(message.value(), 7);
  EXPECT_EQ(message.deliveries(), 2);
  EXPECT_TRUE(queue.acknowledge(message));
}

TEST_F(ReliableFaults, Q5_AMessageThatKillsItsConsumersBecomesADeadLetter) {
  queue.add(7, {.delivery_limit = 2});
  holder_of(7).kill();
  holder_of(7).kill();
  const auto waiter = queue.async().take();
  EXPECT_EQ(queue.dead_letters().poll(ample).value().value(), 7);
  EXPECT_TRUE(queue.empty());
}

TEST_F(ReliableFaults, L5_APausedConsumerCannotSettleWhatAnotherHas) {
  queue.add(7);
  Process holder = holder_of(7);
  holder.pause();
  Message<int> message = queue.poll(ample).value();
  holder.resume();
  holder.write_line("go");
  EXPECT_EQ(holder.read_line(ample), "lost");
  EXPECT_TRUE(queue.acknowledge(message));
}

TEST_F(ReliableFaults, L4_ACutConsumerIsTold) {
  queue.add(7);
  const Queue watchful(connect(proxy.url()), "jobs", {.visibility = Lease(600ms)});
  const Message<int> message = watchful.take();
  proxy.cut();
  const Message<int> again = bystander.poll(ample).value();
  EXPECT_FALSE(message.held());
  EXPECT_TRUE(eventually([&] { return message.stop_token().stop_requested(); }));
  proxy.heal();
  proxy.close_connections();
}

TEST_F(ReliableFaults, C1_EveryStepSurvivesALostReply) {
  const std::string id = losing_a_reply([&] { return queue.add(1); });
  EXPECT_TRUE(losing_a_reply([&] { return queue.add(2, {.deduplication_id = "two"}); }));
  const auto ids = losing_a_reply([&] { return queue.async().add_all({3, 4}).get(); });
  EXPECT_EQ(queue.counts(), (MessageCounts{4, 0, 0}));

  Message<int> one = losing_a_reply([&] { return queue.poll(); }).value();
  auto more = losing_a_reply([&] { return queue.poll_many(2, ample); });
  EXPECT_EQ(one.id(), id);
  EXPECT_EQ(more.at(0).value(), 2);
  EXPECT_EQ(queue.counts(), (MessageCounts{1, 0, 3}));

  EXPECT_TRUE(losing_a_reply([&] { return queue.acknowledge(one); }));
  EXPECT_TRUE(losing_a_reply([&] { return queue.reject(more.at(0)); }));
  EXPECT_TRUE(losing_a_reply([&] { return queue.remove(ids.at(1)); }));
  EXPECT_EQ(queue.counts(), (MessageCounts{1, 0, 1}));
  EXPECT_EQ(queue.take().deliveries(), 2);
}

TEST_F(ReliableFaults, C1_ALateCopyOfASendAddsNothing) {
  const auto late = proxy.hold_request(first_copy);
  queue.add(1);
  Message<int> message = queue.take();
  EXPECT_TRUE(queue.acknowledge(message));
  ASSERT_TRUE(late.deliver());
  EXPECT_TRUE(queue.empty());
}

TEST_F(ReliableFaults, Q1_ACancelledTakeGivesItsMessageBackUncounted) {
  queue.add(1);
  const auto reply = proxy.hold_reply(first_copy);
  auto taking = queue.async().take();
  ASSERT_TRUE(reply.wait());
  taking.cancel();
  EXPECT_FAILS(Errc::cancelled, taking.get());
  reply.release();
  EXPECT_EQ(bystander.poll(ample).value().deliveries(), 1);
}

TEST_F(ReliableFaults, P3_AConsumerRidesOutAnOutage) {
  const Collector<int> values;
  const Subscription consumer =
      queue.consume([&](Message<int>& message) { values.add(message.value()); });
  proxy.refuse_connections();
  proxy.close_connections();
  bystander.add(1);
  proxy.heal();
  EXPECT_TRUE(eventually([&] { return bystander.empty(); }, ample));
  EXPECT_EQ(values.items(), std::vector{1});
}

TEST_F(ReliableFaults, AFullServerRefusesSendsAndLetsConsumersEmptyIt) {
  queue.add_all({1, 2});
  server.command({"CONFIG", "SET", "maxmemory", "1"}).check();
  EXPECT_FAILS(Errc::server_error, queue.add(3));
  EXPECT_FAILS(Errc::server_error, queue.add(3, {.deduplication_id = "three"}));
  auto got = queue.poll_many(5);
  EXPECT_TRUE(queue.acknowledge(got.at(1)));
  EXPECT_FALSE(queue.acknowledge(got.at(1)));
  EXPECT_TRUE(queue.reject(got.at(0)));
  EXPECT_FALSE(queue.remove("none"));
  EXPECT_EQ(queue.counts(), (MessageCounts{1, 0, 0}));
}

}  // namespace
}  // namespace redgrid::test
