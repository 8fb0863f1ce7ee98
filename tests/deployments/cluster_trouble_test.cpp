#include <chrono>

#include "host_name.hpp"
#include "support.hpp"

namespace redgrid::test {
namespace {

TEST(ClusterTrouble, T3_EndlessRedirectionsAreCappedAndShareTheirRefreshes) {
  testing::Cluster& cluster = shared_cluster();
  const std::string slot = std::to_string(cluster.slot_of("disowned"));
  RedisServer& owner = cluster.owner("disowned");
  RedisServer& other = another_master(cluster, owner);
  const auto tell_owner_that_it_is = [&](RedisServer& node) {
    const std::string id = node.command({"CLUSTER", "MYID"}).text();
    owner.command({"CLUSTER", "SETSLOT", slot, "NODE", id}).check();
  };
  Config config = config_for(cluster);
  config.timeout = 1s;
  const Counts map(Client(config), "disowned");

  // Now each of the two sends callers to the other.
  tell_owner_that_it_is(other);
  tell_all(cluster.nodes(), {"CONFIG", "RESETSTAT"});
  const auto start = std::chrono::steady_clock::now();
  constexpr int callers = 50;
  std::vector<Future<int>> calls(callers);
  for (auto& call : calls) call = map.async().add_and_get("n", 1);
  // One that is on the wire at its deadline cannot know that it is refused again.
  bool explained = false;
  for (auto& call : calls) {
    const Result<int> outcome = call.result();
    ASSERT_FALSE(outcome);
    if (fails_with(Errc::timeout, "MOVED", [&] { outcome.value(); })) explained = true;
  }
  EXPECT_TRUE(explained);

  std::int64_t refreshes = 0;
  for (RedisServer& node : cluster.nodes()) refreshes += calls_of(node, "cluster|slots");
  EXPECT_GT(refreshes, 0);
  EXPECT_LE(refreshes, 2 + (std::chrono::steady_clock::now() - start) / 50ms);
  EXPECT_LE(errors_of(owner, "MOVED") + errors_of(other, "MOVED"), callers * 30);

  tell_owner_that_it_is(owner);
  cluster.wait_until_settled();
  EXPECT_EQ(map.add_and_get("n", 1), 1);
}

TEST(ClusterTrouble, T4_TheLastGoodMapOutlivesFailedAndEmptyRefreshes) {
  testing::Cluster& cluster = shared_cluster();
  RedisServer empty({.mode = testing::ServerMode::cluster});
  tell_all(cluster.nodes(), {"ACL", "SETUSER", "t4", "reset", "on", "nopass", "~*", "+@all"});
  empty.command({"ACL", "SETUSER", "t4", "on", "nopass", "+@all"}).check();
  Config config = config_for(cluster);
  config.addresses.insert(config.addresses.begin(), address_of(empty));
  config.username = "t4";
  config.scan_interval = 20ms;
  const Counts map(Client(config), "last-good");

  // From now on only the empty node answers.
  tell_all(cluster.nodes(), {"ACL", "SETUSER", "t4", "-cluster"});
  const auto asked = calls_of(empty, "cluster|slots");
  ASSERT_TRUE(eventually([&] { return calls_of(empty, "cluster|slots") >= asked + 3; }));
  EXPECT_EQ(map.add_and_get("n", 1), 1);
}

TEST(ClusterTrouble, T4_TheSeedNameIsResolvedAgainWhenEveryAddressChanges) {
  testing::Cluster before;
  const HostName seed("seed.test");
  seed.point_at(before.nodes()[0].port());
  Config config = config_for(before);
  config.addresses = {seed.address()};
  config.timeout = 30s;
  const Counts map(Client(config), "rehomed");
  map.fast_put("before", 1);

  seed.fail();
  const std::size_t lookups = seed.lookups();
  for (RedisServer& node : before.nodes()) node.kill();
  ASSERT_TRUE(eventually([&] { return seed.lookups() >= lookups + 2; }));
  auto waiting = map.async().add_and_get("after", 1);

  testing::Cluster& after = shared_cluster();
  seed.point_at(after.nodes()[0].port());
  EXPECT_EQ(waiting.get(), 1);
  EXPECT_EQ(after.owner("rehomed").command({"HGET", "rehomed", "after"}).text(), "1");
}

}  // namespace
}  // namespace redgrid::test
