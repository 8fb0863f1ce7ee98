// A bounded queue's elements and room always add up to its capacity.

#include <optional>
#include <string>

#include <redgrid/queues/bounded_blocking_queue.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

template <class Base>
class WithBoundedQueue : public Base {
 protected:
  WithBoundedQueue() {
    observer.try_set_capacity(3);
    observer.add_all({"a", "b"});
  }

  /// The stored counter, which can be below zero.
  std::string room() { return observer_client.command("GET", "redisson_bqs:{queue}").text(); }

  Client observer_client = this->bystander();
  RBoundedBlockingQueue<std::string> observer{observer_client, "queue"};
  Client client = this->connect();
  RBoundedBlockingQueue<std::string> queue{client, "queue"};
};

using BoundedCall = WithBoundedQueue<LonePathTest>;
using BoundedQueue = WithBoundedQueue<FaultTest>;
REDGRID_ON_EACH_PATH(BoundedCall);

TEST_F(BoundedQueue, Q4_ConsumerKilledInMidTakeHasFreedItsRoom) {
  observer.add("c");
  auto put = observer.async().put("d");
  ASSERT_TRUE(someone_subscribes());
  const auto reply = proxy.hold_reply(first_copy);
  testing::Process consumer = launch("bounded_consumer", {proxy.url()});
  ASSERT_TRUE(reply.wait());
  consumer.kill();
  ASSERT_TRUE(ends(put));
  put.get();
  EXPECT_EQ(observer.drain(), (Strings{"b", "c", "d"}));
  EXPECT_EQ(room(), "3");
}

TEST_P(BoundedCall, Q4_ResentCallsCountOnce) {
  const auto despite_a_lost_reply = [&](auto call) {
    const auto dropped = proxy.drop_reply(first_copy);
    auto result = run(queue, call);
    EXPECT_TRUE(dropped.triggered());
    return result;
  };
  EXPECT_TRUE(despite_a_lost_reply([](const auto& view) { return view.offer("c", ample); }));
  EXPECT_EQ(room(), "0");
  EXPECT_EQ(despite_a_lost_reply([](const auto& view) { return view.take(); }), "a");
  EXPECT_EQ(room(), "1");
  EXPECT_EQ(despite_a_lost_reply(
                [](const auto& view) { return view.poll_last_and_offer_first_to("to"); }),
            "c");
  EXPECT_EQ(room(), "2");
  EXPECT_EQ(list("queue"), Strings{"b"});
}

TEST_P(BoundedCall, LateCopyOfARefusedOfferAddsNothing) {
  observer.add("c");
  const auto late = proxy.hold_request(first_copy);
  EXPECT_FALSE(run(queue, [](const auto& view) { return view.offer("x"); }));
  observer.clear();
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(list("queue"), Strings{});
  EXPECT_EQ(room(), "3");
}

TEST_F(BoundedQueue, Q4_TimedOutPopTakesItsRoomAgain) {
  const auto reply = proxy.hold_reply(first_copy);
  EXPECT_EQ(errc_in(queue.with_timeout(brief).async().poll()), Errc::timeout);
  ASSERT_TRUE(reply.wait());
  EXPECT_EQ(room(), "2");
  reply.release();
  EXPECT_TRUE(becomes("queue", {"a", "b"}));
  EXPECT_EQ(room(), "1");
}

TEST_F(BoundedQueue, WaitingPutThatGetsNoReplyIsNotRepeated) {
  observer.add("c");
  auto put = queue.with_timeout(1s).async().put("d");
  ASSERT_TRUE(someone_subscribes());
  const auto reply = proxy.hold_reply(word("d"));
  observer.clear();
  EXPECT_EQ(errc_in(put), Errc::outcome_unknown);
  ASSERT_TRUE(reply.wait());
  reply.release();
  client.shutdown();
  EXPECT_LE(observer.size(), 1U);
  EXPECT_EQ(observer.size() + observer.remaining_capacity(), 3U);
}

TEST_F(BoundedQueue, StoppedPutReportsAnElementThatItHasAdded) {
  const auto reply = proxy.hold_reply(first_copy);
  auto put = queue.with_timeout(ample).async().put("c");
  ASSERT_TRUE(reply.wait());
  put.cancel();
  reply.release();
  EXPECT_EQ(errc_in(put), std::nullopt);
  EXPECT_EQ(list("queue"), (Strings{"a", "b", "c"}));
}

TEST_F(BoundedQueue, ShutdownEndsAWaitingPut) {
  observer.add("c");
  auto put = queue.async().put("x");
  ASSERT_TRUE(someone_subscribes());
  client.shutdown();
  EXPECT_EQ(errc_in(put), Errc::shut_down);
  EXPECT_EQ(list("queue"), (Strings{"a", "b", "c"}));
}

TEST_F(BoundedQueue, FullServerStillLetsElementsLeaveAndGoBack) {
  server.command({"CONFIG", "SET", "maxmemory", "1"}).check();
  EXPECT_EQ(errc_of([&] { return queue.offer("x"); }), Errc::server_error);
  EXPECT_EQ(queue.poll(), "a");
  queue.async().poll().wait();
  EXPECT_TRUE(becomes("queue", {"b"}));
  EXPECT_EQ(room(), "2");
}

}  // namespace
}  // namespace redgrid::test
