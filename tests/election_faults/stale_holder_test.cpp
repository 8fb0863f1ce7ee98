#include <string>

#include <redgrid/services/leader_elector.hpp>
#include <redgrid/services/strategic_election.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/collector.hpp"
#include "support/object_test.hpp"

namespace redgrid::test {
namespace {

using testing::Process;

constexpr auto ample = 20s;

class StaleHolder : public ::testing::Test {
 protected:
  [[nodiscard]] Client connect(const std::string& url) const {
    Config config = Config::from_url(url);
    config.log_sink = log.sink();
    return Client(config);
  }

  /// Starts programs/holder.cpp, and waits until it holds.
  [[nodiscard]] Process launch(const std::string& role, const std::string& token = "1") const {
    Process holder({HOLDER, server.url(), role}, {.piped = true});
    EXPECT_EQ(holder.read_line(ample), token);
    return holder;
  }

  /// Expects a paused holder to see its loss, and to leave its successor's lease alone.
  void resume_beside(Process& stale, FencedGuard& successor) {
    EXPECT_EQ(successor.token(), 2);
    stale.write_line("");
    stale.resume();
    EXPECT_EQ(stale.read_line(ample), "not held");
    EXPECT_EQ(stale.read_line(ample), "lost");
    EXPECT_EQ(stale.wait(ample), 0);
    EXPECT_EQ(server.command({"HLEN", "job"}).integer(), 1);
    EXPECT_GT(server.command({"PTTL", "job"}).integer(), 60'000);
    EXPECT_TRUE(successor.unlock());
  }

  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  CapturedLog log;
  Client client = connect(server.url());
  LeaderElector elector{client, "successor"};
};

TEST_F(StaleHolder, L5_APausedLockHolderIsFencedOff) {
  Process stale = launch("lock");
  stale.pause();
  FencedGuard successor = RFencedLock(client, "job").try_acquire(ample, Lease{1h}).value();
  resume_beside(stale, successor);
}

TEST_F(StaleHolder, L5_APausedLeaderIsFencedOff) {
  Process stale = launch("leader");
  stale.pause();
  FencedGuard successor = elector.try_lead("job", {.wait = ample, .lease = Lease{1h}}).value();
  resume_beside(stale, successor);
}

TEST_F(StaleHolder, L12_ACutLeaderStepsDownFirstAndDoesNotResume) {
  const Collector<Leadership> terms;
  const Collector<Leadership> revoked;
  const Campaign cut =
      LeaderElector(connect(proxy.url()))
          .campaign("job", terms.adder(), revoked.adder(), {.lease = Lease{1500ms}});
  const Leadership old = terms.first(1).at(0);
  proxy.cut();
  FencedGuard successor = elector.try_lead("job", {.wait = ample}).value();
  EXPECT_FALSE(old.held());
  EXPECT_FALSE(cut.is_leader());
  EXPECT_EQ(revoked.first(1).size(), 1U);
  EXPECT_TRUE(old.stop_token().stop_requested());

  proxy.heal();
  proxy.close_connections();
  const auto waits = [&] { return !server.command({"PUBSUB", "CHANNELS"}).elements().empty(); };
  server.command({"CLIENT", "KILL", "TYPE", "pubsub"}).check();
  EXPECT_TRUE(eventually(waits, ample));
  EXPECT_FALSE(cut.is_leader());
  EXPECT_EQ(elector.leader("job").value().node_id, "successor");

  EXPECT_TRUE(successor.unlock());
  EXPECT_GT(terms.first(2).at(1).token(), successor.token());
  EXPECT_FALSE(old.held());
}

TEST_F(StaleHolder, L12_AKilledMembersSeatComesBackWhileOthersLead) {
  Process member = launch("member");
  const auto survivor = elector.try_lead("job", {.lease = Lease{1h}, .max_leaders = 2});
  member.kill();
  EXPECT_EQ(elector.try_lead("job", {.wait = ample, .max_leaders = 2}).value().token(), 3);
  EXPECT_TRUE(survivor.value().held());
}

TEST_F(StaleHolder, AKilledCandidateStopsWinning) {
  Process first = launch("candidate", "0");
  const StrategicElection second(client, "job", strategy::fifo(), 1h, "b");
  const Candidacy standing = second.register_candidate();
  EXPECT_FALSE(second.run_if_leader([] {}));
  first.kill();
  EXPECT_TRUE(second.run_if_leader([] {}, {.wait = ample}));
}

TEST_F(StaleHolder, L1_AResentGrantKeepsItsToken) {
  const Client shaky = connect(proxy.url());
  const auto lock_reply = proxy.drop_reply("\r\ntake+\r\n");
  EXPECT_EQ(RFencedLock(shaky, "lock").acquire().token(), 1);
  const auto seat_reply = proxy.drop_reply("\r\nnode\r\n");
  const auto release_reply = proxy.drop_reply("\r\nredisson_lock__channel:{job}\r\n");
  const auto result = LeaderElector(shaky, "node").run_if_leader_result("job", [] {});
  EXPECT_EQ(result.outcome, ElectionOutcome::elected);
  EXPECT_EQ(result.token, 1);
  EXPECT_TRUE(lock_reply.triggered() && seat_reply.triggered() && release_reply.triggered());
}

TEST_F(StaleHolder, L2_ALateCopyOfATakeWinsNothing) {
  const auto late = proxy.hold_request("\r\nnode\r\n");
  EXPECT_TRUE(LeaderElector(connect(proxy.url()), "node").run_if_leader("job", [] {}));
  ASSERT_TRUE(late.deliver());
  EXPECT_FALSE(elector.leader("job"));
}

}  // namespace
}  // namespace redgrid::test
