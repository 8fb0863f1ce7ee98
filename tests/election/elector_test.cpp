#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/services/leader_elector.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Strings = std::vector<std::string>;

std::int64_t token_of(const Leadership& term) { return term.token(); }
bool until_stopped(const Leadership& term) {
  return eventually([&] { return term.stop_token().stop_requested(); }, 20s);
}
void fail() { throw std::runtime_error("no luck"); }

class Elector : public ObjectTest {
 protected:
  LeaderElector ours{client, "ours"};
  LeaderElector theirs{connect(), "theirs"};
};

TEST_F(Elector, RunsTheActionWithARisingTokenAndStepsDown) {
  EXPECT_EQ(ours.run_if_leader("job", token_of), 1);
  EXPECT_EQ(theirs.async().run_if_leader("job", token_of).get(), 2);
  EXPECT_TRUE(ours.run_if_leader("job", [] {}));
  EXPECT_EQ(**ours.run_if_leader("job", [] { return std::make_unique<int>(7); }), 7);
  EXPECT_EQ(stored_keys(), Strings{"redisson_lock_token:{" + key("job") + '}'});
}

TEST_F(Elector, ContentionSkipsEvenOnTheLeadersOwnThread) {
  EXPECT_TRUE(ours.run_if_leader("job", [&] {
    EXPECT_FALSE(ours.run_if_leader("job", fail));
    const auto result = theirs.run_if_leader_result("job", fail, {.wait = 10ms});
    EXPECT_EQ(result.outcome, ElectionOutcome::skipped);
    EXPECT_TRUE(ours.run_if_leader("another", [] {}));
  }));
}

TEST_F(Elector, AWaiterIsWokenWhenTheLeaderStepsDown) {
  config.recheck_interval = 1h;
  auto guard = ours.try_lead("job", {.lease = Lease{1h}});
  auto waiter = LeaderElector(connect()).async();
  auto waiting = waiter.run_if_leader("job", token_of, {.wait = 1h});
  EXPECT_FALSE(eventually([&] { return waiting.ready(); }, 50ms));
  EXPECT_TRUE(guard.value().unlock());
  ASSERT_TRUE(eventually([&] { return waiting.ready(); }));
  EXPECT_EQ(waiting.get(), 2);
}

TEST_F(Elector, AFailureIsThrownOrReportedAndFreesTheSeat) {
  EXPECT_THROW(ours.run_if_leader("job", fail), std::runtime_error);
  EXPECT_THROW(ours.async().run_if_leader("job", fail).get(), std::runtime_error);
  const auto result = ours.run_if_leader_result("job", fail);
  EXPECT_EQ(result.outcome, ElectionOutcome::failed);
  EXPECT_EQ(result.token, 3);
  ASSERT_TRUE(result.error);
  EXPECT_THROW(std::rethrow_exception(result.error), std::runtime_error);
}

TEST_F(Elector, ALossStopsTheActionAndIsReported) {
  const auto result = ours.run_if_leader_result("job", until_stopped,
                                                {.lease = Lease{500ms}, .auto_extend = false});
  EXPECT_EQ(result.outcome, ElectionOutcome::lost);
  EXPECT_EQ(result.value, true);
  const auto delete_it = [&] { client.command("DEL", key("other")); };
  EXPECT_FAILS(Errc::lock_lost, ours.run_if_leader("other", delete_it));
}

TEST_F(Elector, AGroupMembersOwnLeaseIsRenewed) {
  const auto guard = ours.try_lead("job", {.lease = Lease{1500ms}, .max_leaders = 2});
  const Leader first = theirs.leader("job").value();
  EXPECT_LT(first.lease_ends_at - first.elected_at, 20s);
  EXPECT_TRUE(eventually(
      [&] { return theirs.leader("job").value().lease_ends_at > first.lease_ends_at + 100ms; }));
  EXPECT_TRUE(guard.value().held());
}

TEST_F(Elector, AMinimumLeaseKeepsEveryoneOutAfterTheAction) {
  EXPECT_TRUE(ours.run_if_leader("job", [] {}, {.lease = Lease{1h}, .min_lease = 1min}));
  EXPECT_FALSE(ours.run_if_leader("job", fail));
  EXPECT_FALSE(theirs.run_if_leader("job", fail));
  const Leader resting = theirs.leader("job").value();
  EXPECT_TRUE(resting.finished);
  EXPECT_EQ(resting.lease_ends_at - resting.elected_at, 1min);
  EXPECT_LE(client.command("PTTL", key("job")).integer(), 60'000);

  EXPECT_TRUE(ours.run_if_leader("brief", [] {}, {.min_lease = 50ms}));
  EXPECT_TRUE(theirs.run_if_leader("brief", [] {}, {.wait = 20s}));
}

TEST_F(Elector, ALateReleaseLeavesTheSuccessorsLeaseAlone) {
  auto stale = ours.try_lead("job", {.min_lease = 1min});
  client.command("DEL", key("job"));
  const auto successor = theirs.try_lead("job", {.lease = Lease{1h}});
  EXPECT_FALSE(stale.value().unlock());
  EXPECT_EQ(ours.leaders("job").size(), 1U);
  EXPECT_GT(client.command("PTTL", key("job")).integer(), 60'000);
}

TEST_F(Elector, AnUnclaimedSeatKeepsNoMinimumLease) {
  ours.async().try_lead("job", {.min_lease = 1h}).wait();
  EXPECT_EQ(theirs.run_if_leader("job", token_of, {.wait = 20s}), 2);
}

TEST_F(Elector, AGroupSeatsAtMostItsSizeAndRefusesAnotherSize) {
  const ElectionOptions pair{.max_leaders = 2};
  auto first = ours.try_lead("job", pair);
  EXPECT_TRUE(mentions(message_of([&] { return theirs.try_lead("job", {.max_leaders = 3}); }),
                       "max_leaders is 3 here, but 2"));
  EXPECT_FAILS(Errc::invalid_argument, theirs.try_lead("job"));
  auto second = theirs.try_lead("job", pair);
  EXPECT_FALSE(ours.try_lead("job", pair));

  const std::vector<Leader> leaders = ours.leaders("job");
  ASSERT_EQ(leaders.size(), 2U);
  EXPECT_EQ(leaders[0].node_id, "ours");
  EXPECT_EQ(leaders[1].node_id, "theirs");
  EXPECT_EQ(leaders[1].token, second.value().token());
  EXPECT_TRUE(first.value().unlock() && second.value().unlock());
  EXPECT_FALSE(ours.leader("job"));
  EXPECT_TRUE(ours.try_lead("job", {.max_leaders = 3}));
}

TEST_F(Elector, ContendersNeverExceedTheGroup) {
  std::atomic<int> inside{0};
  const auto work = [&] {
    EXPECT_LE(++inside, 2);
    std::this_thread::sleep_for(200us);
    --inside;
  };
  std::vector<std::jthread> threads;
  for (const LeaderElector* elector : {&ours, &ours, &ours, &theirs, &theirs, &theirs}) {
    threads.emplace_back([&, elector] {
      for (int i = 0; i < 20; ++i) {
        EXPECT_TRUE(elector->run_if_leader("job", work, {.wait = 1min, .max_leaders = 2}));
      }
    });
  }
}

TEST_F(Elector, ALeaderAndALockOfTheSameNameExcludeEachOther) {
  const RFencedLock lock(client, "job");
  FencedGuard guard = lock.acquire();
  EXPECT_FALSE(ours.try_lead("job"));
  EXPECT_EQ(ours.leader("job").value().token, 0);
  guard.unlock();
  const auto leading = ours.try_lead("job");
  EXPECT_EQ(leading.value().token(), guard.token() + 1);
  EXPECT_FALSE(lock.try_acquire());
}

TEST_F(Elector, CancellingReachesTheActionAndIsNoFailure) {
  std::atomic<bool> began{false};
  auto running = ours.async().run_if_leader_result("job", [&](const Leadership& term) {
    began = true;
    if (until_stopped(term)) fail();
  });
  EXPECT_TRUE(eventually([&] { return began.load(); }));
  running.cancel();
  EXPECT_FAILS(Errc::cancelled, running.get());

  std::stop_source stop;
  const auto stop_it = [&](const Leadership& term) {
    stop.request_stop();
    return term.stop_token().stop_requested();
  };
  EXPECT_EQ(ours.run_if_leader("job", stop_it, {}, stop.get_token()), true);
  EXPECT_FAILS(Errc::cancelled, ours.run_if_leader("job", fail, {}, stop.get_token()));
  EXPECT_FALSE(ours.leader("job"));
}

TEST_F(Elector, RefusesBadInputAndChangesNothing) {
  EXPECT_FAILS(Errc::invalid_argument, ours.try_lead(""));
  EXPECT_FAILS(Errc::invalid_argument, ours.try_lead("job", {.lease = Lease{0s}}));
  EXPECT_FAILS(Errc::invalid_argument, ours.try_lead("job", {.max_leaders = 0}));
  EXPECT_FAILS(Errc::invalid_argument, ours.campaign("job", {}, {}, {.max_leaders = 1001}));
  client.command("SET", key("text"), "x");
  EXPECT_FAILS(Errc::wrong_type, ours.try_lead("text"));
  EXPECT_EQ(stored_keys(), Strings{key("text")});
}

TEST_F(Elector, ACampaignTakesOverWhenTheLeaderResigns) {
  const Collector<std::string> events;
  const auto note = [&](const std::string& what) {
    return [&, what](const Leadership& term) { events.add(what + std::to_string(term.token())); };
  };
  Campaign first = ours.campaign("job", note("+"), note("-"));
  ASSERT_TRUE(eventually([&] { return first.is_leader(); }));
  const Campaign second = theirs.campaign("job", note("+"));
  EXPECT_FALSE(second.is_leader());
  first.resign();
  EXPECT_FALSE(first.is_leader());
  EXPECT_EQ(events.first(3), (Strings{"+1", "-1", "+2"}));
  EXPECT_EQ(ours.leader("job").value().node_id, "theirs");
}

TEST_F(Elector, ACampaignStandsAgainAfterALossOrAFailure) {
  const Collector<std::int64_t> revoked;
  const Campaign campaign = ours.campaign(
      "job",
      [&](const Leadership& term) {
        if (term.token() == 1) client.command("DEL", key("job"));
        if (term.token() == 2) fail();
      },
      [&](const Leadership& term) { revoked.add(term.token()); }, {.lease = Lease{1500ms}});
  EXPECT_EQ(revoked.first(2), (std::vector<std::int64_t>{1, 2}));
  EXPECT_TRUE(log.gets("no luck"));
  EXPECT_TRUE(eventually([&] { return campaign.is_leader(); }));
}

TEST_F(Elector, ShutdownEndsACampaignAndAnAction) {
  Campaign campaign = ours.campaign("job", {});
  std::atomic<bool> began{false};
  auto running = ours.async().run_if_leader_result("other", [&](const Leadership& term) {
    began = true;
    return until_stopped(term);
  });
  EXPECT_TRUE(eventually([&] { return began && campaign.is_leader(); }));
  client.shutdown();
  EXPECT_EQ(running.get().outcome, ElectionOutcome::lost);
  EXPECT_FALSE(campaign.is_leader());
  campaign.resign();
  EXPECT_FAILS(Errc::shut_down, ours.campaign("job", {}));
  EXPECT_FAILS(Errc::shut_down, ours.run_if_leader("job", fail));
}

TEST_F(Elector, AnActionMayReturnAFutureOfWhatItHasBegun) {
  auto reply = ours.run_if_leader("job", [&] { return client.async().command("PING"); });
  EXPECT_EQ(reply.value().get().text(), "PONG");
}

}  // namespace
}  // namespace redgrid::test
