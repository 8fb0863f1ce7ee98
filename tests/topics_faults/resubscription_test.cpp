#include <cstddef>
#include <string>
#include <vector>

#include <redgrid/topics/pattern_topic.hpp>
#include <redgrid/topics/sharded_topic.hpp>
#include <redgrid/topics/topic.hpp>

#include "support/collector.hpp"
#include "support/deployment.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using testing::RedisServer;

bool can_shard() { return RedisServer::major_version() >= 7; }

Client patient_client(auto& servers) {
  Config config = config_for(servers);
  config.timeout = 30s;
  config.scan_interval = 1h;
  return Client(config);
}

// The names and the patterns are all in the slot of {f}.
void expect_each_restored_once(const Client& client, auto fail_over) {
  constexpr std::size_t many = 100;
  const auto name = [](std::size_t i) { return "{f}" + std::to_string(i) + '.'; };
  std::vector<Stream<TopicMessage<int>>> patterns;
  std::vector<Stream<int>> shards;
  for (std::size_t i = 0; i < many; ++i) {
    patterns.push_back(RPatternTopic<int>(client, name(i) + '*').stream());
    if (can_shard()) shards.push_back(RShardedTopic<int>(client, name(i)).stream());
  }
  fail_over();

  for (std::size_t i = 0; i < patterns.size(); ++i) {
    EXPECT_FAILS(Errc::unreachable, patterns[i].next().get());
    for (const int message : {1, 2}) EXPECT_EQ(RTopic<int>(client, name(i)).publish(message), 1);
    for (const int message : {1, 2}) EXPECT_EQ(patterns[i].next().get().value, message);
  }
  for (std::size_t i = 0; i < shards.size(); ++i) {
    EXPECT_FAILS(Errc::unreachable, shards[i].next().get());
    for (const int message : {1, 2}) {
      EXPECT_EQ(RShardedTopic<int>(client, name(i)).publish(message), 1);
    }
    for (const int message : {1, 2}) EXPECT_EQ(shards[i].next().get(), message);
  }
}

TEST(Resubscription, P1_PatternsAndShardsOutliveAClusterMaster) {
  testing::Cluster cluster({.replicas = true});
  expect_each_restored_once(patient_client(cluster),
                            [&] { cluster.kill_master(cluster.owner("{f}")); });
}

TEST(Resubscription, P1_PatternsAndShardsOutliveASentinelMaster) {
  testing::SentinelGroup group;
  expect_each_restored_once(patient_client(group), [&] { group.master().kill(); });
}

TEST(Resubscription, P2_AShardedTopicFollowsItsSlotAndAPatternIsUndisturbed) {
  if (!can_shard()) GTEST_SKIP() << "it needs Redis 7";
  testing::Cluster cluster;
  const Client client = patient_client(cluster);
  const RShardedTopic<int> topic(client, "{f}news");
  const Collector<int> heard;
  const Collector<Error> gaps;
  const Subscription subscription = topic.subscribe(heard.adder(), gaps.adder());
  Stream bystander = RPatternTopic<int>(client, "{f}*").stream();

  const int slot = cluster.slot_of("{f}");
  RedisServer& target = cluster.nodes()[&cluster.owner(slot) == cluster.nodes().data() ? 1 : 0];
  cluster.begin_migration(slot, target);
  EXPECT_EQ(topic.publish(1), 1);
  cluster.finish_migration(slot);

  ASSERT_EQ(gaps.first(1).size(), 1);
  EXPECT_EQ(gaps.items()[0].errc(), Errc::unreachable);
  EXPECT_EQ(target.command({"SPUBLISH", "{f}news", "2"}).integer(), 1);
  EXPECT_EQ(topic.publish(3), 1);
  EXPECT_EQ(heard.first(3), (std::vector{1, 2, 3}));
  RTopic<int>(client, "{f}other").publish(4);
  EXPECT_EQ(bystander.next().get().value, 4);
}

}  // namespace
}  // namespace redgrid::test
