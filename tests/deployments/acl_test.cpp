#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include "support.hpp"

namespace redgrid::test {
namespace {

/// The words of the manual's `ACL SETUSER` command for `user`, up to the next empty line or fence.
std::vector<std::string> from_the_manual(const std::string& user) {
  std::ifstream manual(MANUAL);
  std::string command;
  for (std::string line; std::getline(manual, line);) {
    if (command.empty() && !line.starts_with("ACL SETUSER " + user + ' ')) continue;
    if (line.empty() || line.starts_with("```")) break;
    command += line + ' ';
  }
  if (command.empty()) throw std::runtime_error("the manual has no ACL for " + user);
  std::istringstream words(command);
  return {std::istream_iterator<std::string>(words), {}};
}

/// Signs in as the manual's user.
Config restricted(Config config, std::vector<RedisServer>& servers) {
  tell_all(servers, from_the_manual("app"));
  tell_all(servers, {"ACL", "LOG", "RESET"});
  config.username = "app";
  config.password = "secret";
  config.key_prefix = "app:";
  config.prefix_side_keys = true;
  config.client_name = "app";
  config.heartbeat_interval = 20ms;
  return config;
}

void expect_nothing_denied(std::vector<RedisServer>& servers) {
  for (RedisServer& server : servers) {
    const testing::Reply denials = server.command({"ACL", "LOG"});
    EXPECT_TRUE(denials.elements().empty()) << denials;
  }
}

TEST(MinimalAcl, F4_EveryObjectWorksOnACluster) {
  testing::Cluster& cluster = shared_cluster();
  Config config = restricted(config_for(cluster), cluster.nodes());
  use_every_object(config, "acl");

  config.read_from = ReadFrom::replica;
  const Counts map(Client(config), "migrating");
  const int slot = cluster.slot_of("app:migrating");
  cluster.begin_migration(slot, another_master(cluster, cluster.owner(slot)));
  EXPECT_EQ(map.add_and_get("n", 1), 1);
  cluster.finish_migration(slot);
  expect_nothing_denied(cluster.nodes());
}

TEST(MinimalAcl, F4_EveryObjectWorksWithSentinels) {
  testing::SentinelGroup group({.down_after = 30s});
  tell_all(group.sentinels(), from_the_manual("watcher"));
  Config config = restricted(config_for(group), group.nodes());
  config.sentinel.username = "watcher";
  config.sentinel.password = "secret";
  config.database = 1;
  use_every_object(config, "acl");
  expect_nothing_denied(group.nodes());
  expect_nothing_denied(group.sentinels());
}

class OneServerAcl : public ::testing::Test {
 protected:
  std::vector<RedisServer> servers{1};
  Config config = restricted(Config::from_url(servers[0].url()), servers);
};

TEST_F(OneServerAcl, F4_ADeniedProbeIsNotFatal) {
  tell_all(servers, {"ACL", "SETUSER", "app", "-role"});
  use_every_object(config, "acl");
}

TEST_F(OneServerAcl, F4_TheUserIsReallyConfined) {
  const Client client(config);
  EXPECT_EQ(errc_of([&] { client.command("INFO"); }), Errc::permission_denied);
  EXPECT_EQ(errc_of([&] { client.command("CONFIG", "GET", "dir"); }), Errc::permission_denied);
  EXPECT_EQ(errc_of([&] { client.command("GET", "other"); }), Errc::permission_denied);
  config.prefix_side_keys = false;
  EXPECT_EQ(errc_of([&] { RLock(Client(config), "lock").lock(); }), Errc::permission_denied);
}

TEST_F(OneServerAcl, WiderPatternsKeepJavasNames) {
  tell_all(servers, {"ACL", "SETUSER", "app", "~*app:*", "&*app:*"});
  config.prefix_side_keys = false;
  use_every_object(config, "acl");
  expect_nothing_denied(servers);
}

}  // namespace
}  // namespace redgrid::test
