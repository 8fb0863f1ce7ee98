// Calls whose reply is lost or late.

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/count_down_latch.hpp>
#include <redgrid/locks/rate_limiter.hpp>
#include <redgrid/queues/queue.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

constexpr auto get_a = [](const auto& map) { return map.get("a"); };

template <class Base>
class WithObjects : public Base {
 protected:
  WithObjects() { map.put_all({{"a", 1}, {"b", 2}}); }

  Client client = this->connect();
  RQueue<std::string> queue{client, "queue"};
  RMap<std::string, int> map{client, "map"};
};

using LostReply = WithObjects<AnyPathTest>;
using LostReplies = WithObjects<FaultTest>;
REDGRID_ON_EACH_PATH(LostReply);

TEST_P(LostReply, C1_PushIsNeverAppliedTwice) {
  proxy.drop_reply("RPUSH");
  EXPECT_EQ(errc_of([&] { run(client, queue, add_a); }), Errc::outcome_unknown);
  EXPECT_EQ(queue.async().read_all().get(), Strings{"a"});
}

TEST_P(LostReply, C1_IncrementIsNeverAppliedTwice) {
  proxy.drop_reply("HINCRBY");
  const auto add = [](const auto& view) { return view.add_and_get("a", 10); };
  EXPECT_EQ(errc_of([&] { run(client, map, add); }), Errc::outcome_unknown);
  EXPECT_EQ(map.async().get("a").get(), 11);
}

TEST_P(LostReply, C1_CountDownIsNeverAppliedTwice) {
  const RCountDownLatch latch(client, "latch");
  latch.try_set_count(5);
  proxy.drop_reply("EVAL");
  const auto lower = [](const auto& view) { return view.count_down(); };
  EXPECT_EQ(errc_of([&] { run(client, latch, lower); }), Errc::outcome_unknown);
  EXPECT_EQ(latch.async().get_count().get(), 4);
}

TEST_P(LostReply, C1_PermitIsNeverTakenTwice) {
  const RRateLimiter limiter(client, "limiter", Rate(5, 1h));
  proxy.drop_reply("EVAL");
  const auto take = [](const auto& view) { return view.try_acquire(); };
  EXPECT_EQ(errc_of([&] { return run(client, limiter, take); }), Errc::outcome_unknown);
  EXPECT_EQ(limiter.async().available_permits().get(), 4);
}

TEST_P(LostReply, C1_PushThatMayStillLandIsNotResent) {
  const auto late = proxy.hold_request("RPUSH");
  EXPECT_EQ(errc_of([&] { run(client, queue, add_a); }), Errc::outcome_unknown);
  EXPECT_TRUE(queue.async().empty().get());
  ASSERT_TRUE(late.deliver());
  EXPECT_TRUE(becomes("queue", {"a"}));
}

TEST_P(LostReply, C1_ReadIsResent) {
  const auto dropped = proxy.drop_reply("HMGET");
  EXPECT_EQ(run(client, map, get_a), 1);
  EXPECT_TRUE(dropped.triggered());
}

TEST_P(LostReply, C1_ResendsAreLimited) {
  const auto sent = proxy.count_requests("HMGET");
  for (unsigned i = 0; i <= config.retry_attempts; ++i) proxy.drop_reply("HMGET");
  EXPECT_EQ(errc_of([&] { return run(client, map, get_a); }), Errc::unreachable);
  EXPECT_EQ(sent.value(), config.retry_attempts + 1);
}

TEST_P(LostReply, C1_UnsentPushWaitsForTheNextConnection) {
  take_down();
  auto added = in_background([&] { run(client, queue, add_a); });
  server.start();
  added.get();
  EXPECT_EQ(list("queue"), Strings{"a"});
}

TEST_F(LostReplies, C1_EachOfManyMergedPushesIsInDoubtAndAppliedOnce) {
  Batch batch(client);
  std::vector<Future<void>> pushes(100);
  for (auto& push : pushes) push = queue.in(batch).add("a");
  auto read = map.in(batch).get("a");
  proxy.drop_reply("RPUSH");

  EXPECT_EQ(errc_of([&] { batch.execute(); }), Errc::outcome_unknown);
  for (auto& push : pushes) EXPECT_EQ(errc_in(push), Errc::outcome_unknown);
  EXPECT_EQ(read.get(), 1);
  EXPECT_EQ(queue.size(), pushes.size());
}

TEST_P(LostReply, C2_LateReplyToATimedOutReadIsDiscarded) {
  const auto reply = proxy.hold_reply("HMGET");
  EXPECT_EQ(errc_of([&] { return run(client, map.with_timeout(brief), get_a); }), Errc::timeout);
  auto next = map.async().get("b");
  ASSERT_TRUE(reply.wait());
  reply.release();
  EXPECT_EQ(next.get(), 2);
  EXPECT_EQ(map.get("b"), 2);
}

TEST_P(LostReply, C2_TimedOutWriteIsInDoubt) {
  const auto reply = proxy.hold_reply("RPUSH");
  EXPECT_EQ(errc_of([&] { run(client, queue.with_timeout(brief), add_a); }), Errc::outcome_unknown);
  ASSERT_TRUE(reply.wait());
  reply.release();
  EXPECT_EQ(queue.read_all(), Strings{"a"});
}

TEST_F(LostReplies, C2_LateReplyToACancelledCallIsDiscarded) {
  const auto reply = proxy.hold_reply("HMGET");
  const auto pushes = proxy.count_requests("RPUSH");
  auto read = map.async().get("a");
  auto write = queue.async().add("a");
  ASSERT_TRUE(eventually([&] { return pushes.value() == 1; }));
  read.cancel();
  write.cancel();
  EXPECT_EQ(errc_in(read), Errc::cancelled);
  EXPECT_EQ(errc_in(write), Errc::outcome_unknown);

  auto next = map.async().get("b");
  reply.release();
  EXPECT_EQ(next.get(), 2);
}

TEST_F(LostReplies, C2_CancellingOneOfMergedReadsLeavesTheOtherItsOwnReply) {
  const auto reply = proxy.hold_reply("HMGET");
  Batch batch(client);
  auto first = map.in(batch).get("a");
  auto second = map.in(batch).get("b");
  const auto all = batch.execute_async();
  ASSERT_TRUE(reply.wait());
  first.cancel();
  reply.release();
  EXPECT_EQ(errc_in(first), Errc::cancelled);
  EXPECT_EQ(second.get(), 2);
}

}  // namespace
}  // namespace redgrid::test
