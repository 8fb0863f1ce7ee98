#include <gmock/gmock.h>

#include <redgrid/testing/cluster.hpp>
#include <redgrid/testing/replica_set.hpp>
#include <redgrid/testing/sentinel_group.hpp>

namespace redgrid::testing {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

void set_and_replicate(RedisServer& master, const std::string& key, int replicas) {
  RedisConnection connection = master.connect();
  connection.command({"SET", key, "value"}).check();
  ASSERT_EQ(connection.command({"WAIT", std::to_string(replicas), "10000"}).integer(), replicas);
}

TEST(ReplicaSet, Replicates) {
  ReplicaSet set(2, {.config = {"requirepass secret"}});
  EXPECT_EQ(set.replica(0).info("master_link_status"), "up");
  EXPECT_EQ(set.replica(1).info("master_link_status"), "up");

  set.replica(0).pause();
  set.master().command({"SET", "key", "value"}).check();
  set.wait_until_in_sync();
  EXPECT_EQ(set.replica(1).command({"GET", "key"}).text(), "value");
}

TEST(SentinelGroup, FailsOverOnRequestAndWhenTheMasterDies) {
  SentinelGroup group(
      {.server = {.config = {"requirepass data"}}, .sentinel = {.config = {"requirepass watch"}}});
  RedisConnection sentinel(group.sentinels().back().port());
  EXPECT_THAT(sentinel.command({"PING"}).error(), StartsWith("NOAUTH"));
  sentinel.command({"AUTH", "watch"}).check();
  const auto announced = [&] {
    const Reply master =
        sentinel.command({"SENTINEL", "GET-MASTER-ADDR-BY-NAME", SentinelGroup::master_name});
    return master[0].text() + ':' + master[1].text();
  };

  RedisServer& first = group.master();
  EXPECT_EQ(announced(), first.address());
  set_and_replicate(first, "key", 2);
  RedisConnection bystander = first.connect();

  RedisServer& second = group.fail_over();
  EXPECT_EQ(announced(), second.address());
  EXPECT_THAT(bystander.command({"DEL", "key"}).error(), StartsWith("READONLY"));

  second.kill();
  RedisServer& third = group.master();
  EXPECT_EQ(announced(), third.address());
  EXPECT_EQ(third.command({"GETDEL", "key"}).text(), "value");
}

TEST(Cluster, MigratesASlot) {
  Cluster cluster({.server = {.config = {"requirepass secret"}, .tls = Tls::on}});
  const int slot = cluster.slot_of("{b}");
  RedisServer& source = cluster.owner(slot);
  RedisServer& target = cluster.owner("a");
  ASSERT_NE(&source, &target);
  source.command({"MSET", "{b}1", "one", "{b}2", "two"}).check();

  cluster.begin_migration(slot, target);
  EXPECT_EQ(cluster.migrate_keys(slot, 1), 1);
  EXPECT_EQ(target.command({"DBSIZE"}).integer(), 1);
  EXPECT_THAT(source.command({"GET", "{b}absent"}).error(), StartsWith("ASK"));

  cluster.finish_migration(slot);
  EXPECT_EQ(&cluster.owner(slot), &target);
  EXPECT_EQ(target.command({"EXISTS", "{b}1", "{b}2"}).integer(), 2);
  EXPECT_THAT(source.command({"GET", "{b}1"}).error(), StartsWith("MOVED"));
}

TEST(Cluster, FailsOverOnRequestAndWhenAMasterDies) {
  Cluster cluster({.replicas = true});
  RedisServer& first = cluster.owner("key");
  set_and_replicate(first, "key", 1);

  RedisServer& second = cluster.fail_over(first);
  EXPECT_EQ(&cluster.owner("key"), &second);
  EXPECT_THAT(first.command({"GET", "key"}).error(), EndsWith(second.address()));

  EXPECT_EQ(&cluster.kill_master(second), &first);
  EXPECT_EQ(&cluster.owner("key"), &first);
  EXPECT_EQ(first.command({"GETDEL", "key"}).text(), "value");
}

}  // namespace
}  // namespace redgrid::testing
