#include <limits>

#include <redgrid/locks/count_down_latch.hpp>

#include "objects/fixture.hpp"

namespace redgrid::test {
namespace {

struct Latch : Fixture {
  RCountDownLatch latch{client, "latch"};
  /// The same latch in another process.
  RCountDownLatch remote{connect_without_rechecks(), "latch"};
};

TEST_F(Latch, IsADecimalStringThatGoesAtZero) {
  EXPECT_TRUE(latch.try_set_count(2));
  EXPECT_FALSE(latch.try_set_count(5));
  latch.count_down();
  EXPECT_EQ(client.command("GET", key("latch")).text(), "1");
  EXPECT_EQ(stored_keys(), Strings{key("latch")});

  latch.count_down();
  EXPECT_FALSE(latch.exists());
  for (const std::string& side_key : stored_keys()) EXPECT_GT(pttl(side_key), 0) << side_key;
}

TEST_F(Latch, IsOpenWhileAbsent) {
  latch.count_down();
  EXPECT_TRUE(latch.try_set_count(0));
  EXPECT_EQ(latch.get_count(), 0);
  EXPECT_TRUE(latch.wait_for(0s));
  latch.wait();
  EXPECT_FALSE(latch.del());
  EXPECT_EQ(stored_keys(), Strings());
}

TEST_F(Latch, TakesAnyCountButANegativeOne) {
  EXPECT_FAILS(Errc::invalid_argument, latch.try_set_count(-1));
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  EXPECT_TRUE(latch.try_set_count(most));
  latch.count_down();
  EXPECT_EQ(latch.get_count(), most - 1);
}

TEST_F(Latch, CountsInEveryView) {
  in_each_deferred_view(latch, [](auto view, auto outcome) {
    EXPECT_TRUE(outcome(view.try_set_count(3)));
    outcome(view.count_down());
    EXPECT_EQ(outcome(view.get_count()), 2);
    EXPECT_TRUE(outcome(view.del()));
    EXPECT_EQ(outcome(view.get_count()), 0);
  });
}

TEST_F(Latch, CountsThatMergeAreEachApplied) {
  latch.try_set_count(1'500);
  Batch batch(client);
  const auto count_down = [&](int times) {
    for (int i = 0; i < times; ++i) latch.in(batch).count_down();
    batch.execute();
  };
  count_down(1'499);
  EXPECT_EQ(latch.get_count(), 1);
  count_down(10);
  EXPECT_FALSE(latch.exists());
}

TEST_F(Latch, WakesEveryWaiterAtZeroAndNoSooner) {
  latch.try_set_count(2);
  std::vector<Future<void>> waits(20);
  for (auto& wait : waits) wait = remote.async().wait();
  const std::jthread blocked([&] { EXPECT_TRUE(remote.wait_for(patience)); });
  latch.count_down();
  EXPECT_TRUE(keeps_waiting(waits.front()));

  latch.count_down();
  for (auto& wait : waits) {
    ASSERT_TRUE(ends(wait));
    wait.get();
  }
}

TEST_F(Latch, DeletingWakesWaitersWhateverTheName) {
  for (const char* name : {"latch", "{tagged}latch"}) {
    const RCountDownLatch own(connect_without_rechecks(), name);
    own.try_set_count(5);
    auto wait = own.async().wait_for(1h);
    EXPECT_TRUE(keeps_waiting(wait));
    EXPECT_TRUE(RCountDownLatch(client, name).del());
    ASSERT_TRUE(ends(wait)) << name;
    EXPECT_TRUE(wait.get());
  }
}

TEST_F(Latch, AWaiterSeesAnOpeningThatIsClosedAgainAtOnce) {
  latch.try_set_count(1);
  auto wait = remote.async().wait();
  EXPECT_EQ(remote.async().get_count().get(), 1) << "the waiter has had its first look";

  Batch batch(client, BatchMode::atomic);
  latch.in(batch).count_down();
  latch.in(batch).try_set_count(1);
  batch.execute();
  EXPECT_TRUE(ends(wait));
  EXPECT_FALSE(remote.wait_for(10ms)) << "a later waiter waits for the next opening";
}

TEST_F(Latch, AWaiterNoticesExpiry) {
  config.recheck_interval = 10ms;
  const RCountDownLatch eager(connect(), "latch");
  eager.try_set_count(1);
  eager.expire(Ttl{30ms});
  EXPECT_TRUE(eager.wait_for(patience));
}

TEST_F(Latch, AWaitTimesOutOrIsStopped) {
  latch.try_set_count(1);
  EXPECT_FALSE(latch.wait_for(0s));
  EXPECT_GE(time_of([&] { EXPECT_FALSE(latch.wait_for(20ms)); }), 20ms);
  EXPECT_FAILS(Errc::cancelled, latch.wait(StopSoon().token()));
  EXPECT_FAILS(Errc::cancelled, latch.async().wait_for(patience, StopSoon().token()).get());
}

TEST_F(Latch, AnotherKindOfKeyIsAnErrorAndStays) {
  occupy("latch");
  EXPECT_FAILS(Errc::wrong_type, latch.try_set_count(1));
  EXPECT_FAILS(Errc::wrong_type, latch.count_down());
  EXPECT_FAILS(Errc::wrong_type, latch.wait());

  client.command("SET", key("latch"), "text");
  EXPECT_FAILS(Errc::wrong_type, latch.wait());
  EXPECT_FAILS(Errc::decode_failed, latch.get_count());
  EXPECT_FAILS(Errc::server_error, latch.count_down());
  EXPECT_TRUE(latch.exists());
}

}  // namespace
}  // namespace redgrid::test
