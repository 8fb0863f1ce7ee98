#include <string>
#include <vector>

#include <redgrid/collections/scored_sorted_set.hpp>
#include <redgrid/collections/set.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

class LostCollectionReply : public ::testing::Test {
 protected:
  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  Client client{proxy.url()};
  RScoredSortedSet<int> scores{client, "scores"};
};

TEST_F(LostCollectionReply, ASetPopTakesOnceAndLosesNothing) {
  const RSet<int> set(client, "set");
  set.add_all({1, 2, 3});
  const auto fault = proxy.drop_reply("spop");
  const int popped = set.remove_random().value();
  EXPECT_TRUE(fault.wait());
  EXPECT_EQ(set.size(), 2);
  EXPECT_TRUE(set.add(popped));
}

TEST_F(LostCollectionReply, ASortedSetPopTakesOnceAndLosesNothing) {
  scores.add_all({{1, 0.1}, {2, 0.2}, {3, 0.3}});
  const auto fault = proxy.drop_reply("zpopmin");
  EXPECT_EQ(scores.async().poll_first(2).get(),
            (std::vector<ScoredEntry<int>>{{1, 0.1}, {2, 0.2}}));
  EXPECT_TRUE(fault.wait());
  EXPECT_EQ(scores.read_all(), std::vector{3});
}

TEST_F(LostCollectionReply, C1_AScoreIsNeverAddedTwice) {
  proxy.drop_reply("ZINCRBY");
  EXPECT_FAILS(Errc::outcome_unknown, scores.add_score(1, 5));
  EXPECT_EQ(scores.get_score(1), 5);
}

TEST_F(LostCollectionReply, ASortedSetTakeOutlastsARestartAndALostReply) {
  auto taken = scores.async().take_last();
  ASSERT_TRUE(eventually(
      [&] { return server.command({"INFO", "commandstats"}).text().contains("cmdstat_evalsha"); }));
  server.restart();
  RScoredSortedSet<int>(Client(server.url()), "scores").add_all({{1, 0.1}, {2, 0.2}, {3, 0.3}});
  EXPECT_EQ(taken.get(), (ScoredEntry<int>{3, 0.3}));

  const auto fault = proxy.drop_reply("zpopmin");
  EXPECT_EQ(scores.take_first(), (ScoredEntry<int>{1, 0.1}));
  EXPECT_TRUE(fault.wait());
  EXPECT_EQ(scores.read_all(), std::vector{2});
}

}  // namespace
}  // namespace redgrid::test
