#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <redgrid/services/strategic_election.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

ElectionStrategy always(const std::string& id) {
  return [id](const Ballot&) { return id; };
}

class Strategic : public ObjectTest {
 protected:
  [[nodiscard]] StrategicElection node(const std::string& id, ElectionStrategy strategy,
                                       Duration round = 1h) const {
    return {client, "job", std::move(strategy), round, id};
  }
};

TEST_F(Strategic, NobodyWinsWithoutCandidates) {
  EXPECT_FALSE(node("a", strategy::fifo()).run_if_leader([] {}));
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(Strategic, TheFirstToAskDecidesForAllAndTheWinnerRunsOnce) {
  const auto a = node("a", always("b"));
  const auto b = node("b", always("a"));
  const Candidacy first = a.register_candidate({{"zone", "eu"}});
  const Candidacy second = b.async().register_candidate().get();
  EXPECT_FALSE(a.run_if_leader([] {}));
  EXPECT_EQ(b.async().run_if_leader([](const Leadership& term) { return term.token(); }).get(), 1);
  EXPECT_FALSE(a.run_if_leader([] {}));
  EXPECT_FALSE(b.run_if_leader([] {}));

  const std::vector<Candidate> all = a.candidates();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].metadata, (Candidate::Metadata{{"zone", "eu"}}));
  EXPECT_FALSE(all[0].last_started_at);
  EXPECT_EQ(all[1].successes, 1);
  EXPECT_LE(all[1].last_started_at.value(), all[1].last_completed_at.value());
}

TEST_F(Strategic, RandomStrategiesThatDisagreeStillHaveOneWinner) {
  for (std::uint64_t round = 0; round < 10; ++round) {
    std::vector<StrategicElection> nodes;
    std::vector<Candidacy> standing;
    for (std::uint64_t i = 0; i < 5; ++i) {
      nodes.emplace_back(client, "job" + std::to_string(round), strategy::random(i), 1h,
                         std::to_string(i));
      standing.push_back(nodes.back().register_candidate());
    }
    std::vector<Future<bool>> runs;
    runs.reserve(nodes.size());
    for (const auto& each : nodes) runs.push_back(each.async().run_if_leader([] {}));
    int winners = 0;
    for (auto& run : runs) winners += run.get() ? 1 : 0;
    EXPECT_EQ(winners, 1);
  }
}

TEST_F(Strategic, ARoundIsDecidedAgainIfItsWinnerLeaves) {
  const auto a = node("a", strategy::fifo());
  const auto b = node("b", strategy::fifo());
  Candidacy first = a.register_candidate();
  const Candidacy second = b.register_candidate();
  EXPECT_FALSE(b.run_if_leader([] {}));
  first.withdraw();
  EXPECT_TRUE(b.run_if_leader([] {}, {.wait = 20s}));
}

TEST_F(Strategic, HistorySurvivesRegisteringAgain) {
  const auto a = node("a", strategy::fifo(), 1ms);
  const ElectionOptions patient{.wait = 20s};
  Candidacy standing = a.register_candidate();
  EXPECT_TRUE(a.run_if_leader([] {}, patient));
  const auto failure = a.run_if_leader_result([] { throw std::runtime_error("no"); }, patient);
  EXPECT_EQ(failure.outcome, ElectionOutcome::failed);
  standing.withdraw();
  ASSERT_TRUE(eventually([&] { return a.candidates().empty(); }));
  standing = a.register_candidate();
  EXPECT_EQ(a.candidates().at(0).successes, 1);
  EXPECT_EQ(a.candidates().at(0).failures, 1);
}

TEST_F(Strategic, AHeartbeatBringsBackACandidateThatWasDropped) {
  const auto a = node("a", strategy::fifo());
  const Candidacy standing = a.register_candidate({}, Lease{300ms});
  EXPECT_EQ(client.command("DEL", "redgrid_candidates:{" + key("job") + '}').integer(), 1);
  EXPECT_TRUE(eventually([&] { return a.candidates().size() == 1; }));
}

TEST_F(Strategic, RefusesBadInput) {
  const auto a = node("a", always("stranger"));
  const Candidacy standing = a.register_candidate();
  EXPECT_TRUE(mentions(message_of([&] { return a.run_if_leader([] {}); }), "not on the ballot"));
  EXPECT_FAILS(Errc::invalid_argument, a.run_if_leader([] {}, {.max_leaders = 2}));
  EXPECT_FAILS(Errc::invalid_argument, a.register_candidate({}, Lease{0s}));
  EXPECT_FAILS(Errc::invalid_argument, node("a", nullptr));
  EXPECT_FAILS(Errc::invalid_argument, node("a", strategy::fifo(), 0s));
  EXPECT_FAILS(Errc::invalid_argument, scorer::weighted({{scorer::idle_time(), 0}}));
}

Candidate::Time at(int seconds) { return Candidate::Time(std::chrono::seconds(seconds)); }

class Strategies : public ::testing::Test {
 protected:
  using Scores = std::vector<double>;

  [[nodiscard]] Scores scores(const CandidateScorer& scorer) const {
    Scores all;
    for (const Candidate& candidate : ballot.candidates) all.push_back(scorer(candidate, ballot));
    return all;
  }

  Ballot ballot{{{"steady", at(0), at(10), at(20), 1, 3},
                 {"new", at(0)},
                 {"recent", at(0), at(50), at(60), 2, 0},
                 {"crashed", at(0), at(90), at(40), 1, 1}},
                at(100)};
};

TEST_F(Strategies, ScorersRateTheHistory) {
  EXPECT_EQ(scores(scorer::idle_time()), (Scores{80, 100, 40, 60}));
  EXPECT_EQ(scores(scorer::success_rate()), (Scores{25, 0, 100, 50}));
  EXPECT_EQ(scores(scorer::recent_success()), (Scores{0, 0, 100, 0}));
  EXPECT_EQ(scores(scorer::weighted({{scorer::idle_time(), 0.5}, {scorer::success_rate(), 2}})),
            (Scores{90, 50, 220, 130}));
  ballot.candidates.resize(1);
  ballot.now = at(20);
  EXPECT_EQ(scores(scorer::idle_time()), Scores{0});
  EXPECT_EQ(scores(scorer::recent_success()), Scores{100});
}

TEST_F(Strategies, TheBestScoreWinsAndTiesGoToTheEarliest) {
  EXPECT_EQ(strategy::fifo()(ballot), "steady");
  EXPECT_EQ(strategy::scored(scorer::success_rate())(ballot), "recent");
  const auto tied = [](const Candidate& c, const Ballot&) {
    return c.node_id == "steady" ? std::nan("") : -1.0;
  };
  EXPECT_EQ(strategy::scored(tied)(ballot), "new");
}

TEST_F(Strategies, OneSeedElectsEveryoneInTime) {
  std::set<std::string> winners;
  for (int second = 0; second < 100; ++second) {
    ballot.now = at(second);
    EXPECT_EQ(strategy::random(7)(ballot), strategy::random(7)(ballot));
    winners.insert(strategy::random(7)(ballot));
  }
  EXPECT_EQ(winners.size(), ballot.candidates.size());
}

}  // namespace
}  // namespace redgrid::test
