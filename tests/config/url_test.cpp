#include "config/config_test.hpp"

namespace redgrid::test {
namespace {

using Url = ConfigTest;

TEST_F(Url, NamesOneServer) {
  const Config config = Config::from_url(" valkeys://ada:p%40ss,word@[::1]:7000/3\n");
  EXPECT_EQ(config.mode, Mode::single);
  EXPECT_EQ(config.addresses, (Addresses{{"::1", 7000}}));
  EXPECT_TRUE(config.tls);
  EXPECT_EQ(config.username, "ada");
  EXPECT_EQ(config.password.reveal(), "p@ss,word");
  EXPECT_EQ(config.database, 3);
  EXPECT_EQ(config.codec, Codec::plain);

  EXPECT_EQ(Config::from_url("cache").addresses, (Addresses{{"cache", 6379}}));
  EXPECT_EQ(Config::from_url("redis+uds:///run/a@b.sock").addresses,
            Addresses{Address::unix_socket("/run/a@b.sock")});
}

TEST_F(Url, NamesACluster) {
  const Config config = Config::from_url("rediss+cluster://:pw@a:7000,b");
  EXPECT_EQ(config.mode, Mode::cluster);
  EXPECT_EQ(config.addresses, (Addresses{{"a", 7000}, {"b", 6379}}));
  EXPECT_TRUE(config.tls);
  EXPECT_EQ(config.password.reveal(), "pw");
}

TEST_F(Url, NamesSentinelsAndTheLoginOfTheirServers) {
  const Config config = Config::from_url("redis+sentinel://:pw@a,b:5000/my%20master/2");
  EXPECT_EQ(config.mode, Mode::sentinel);
  EXPECT_EQ(config.addresses, (Addresses{{"a", 26379}, {"b", 5000}}));
  EXPECT_EQ(config.sentinel.master_name, "my master");
  EXPECT_EQ(config.database, 2);
  EXPECT_EQ(config.password.reveal(), "pw");
  EXPECT_TRUE(config.sentinel.password.empty());
  EXPECT_FALSE(config.tls);
}

TEST_F(Url, AMistakeIsNamed) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"redis://:opensesame@a,b", "redis+cluster://"},
      {"redis+sentinel://:opensesame@a,b", "/master-name"},
      {"redis+ring://:opensesame@a", "scheme"},
      {"rediss+uds:///a", "scheme"},
      {"redis+cluster://:opensesame@a,redis://:opensesame@b", "second scheme"},
      {"redis+cluster://a,,b", "host is missing"},
      {"redis://ada:opensesame", "port"},
      {"redis://a/opensesame", "database"},
  };
  for (const auto& mistake : mistakes) {
    expect_refused([&] { Config::from_url(mistake.first); }, {mistake.second});
  }
}

}  // namespace
}  // namespace redgrid::test
