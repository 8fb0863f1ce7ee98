#include <functional>
#include <limits>
#include <sstream>
#include <string>

#include <redgrid/config.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

/// What a URL sets, as `user|password|address|database`.
std::string read(std::string_view url) {
  const Config config = Config::from_url(url);
  return config.username + '|' + config.password.reveal() + '|' +
         config.addresses.at(0).to_string() + '|' + std::to_string(config.database);
}

TEST(Url, NamesAHostAndAPort) {
  EXPECT_EQ(read("redis://cache.example"), "||cache.example:6379|0");
  EXPECT_EQ(read("valkey://cache.example:1/"), "||cache.example:1|0");
  EXPECT_EQ(read("REDIS://[::1]:65535/15"), "||[::1]:65535|15");
  EXPECT_EQ(read("[::1]"), "||[::1]:6379|0");
  EXPECT_EQ(read(" localhost:7000\n"), "||localhost:7000|0");
}

TEST(Url, NamesAUnixSocket) {
  EXPECT_EQ(read("redis+uds:///run/my%20redis@1.sock"), "||/run/my redis@1.sock|0");
  EXPECT_EQ(read("valkey+uds://ada:pw@/run/s"), "ada|pw|/run/s|0");
  EXPECT_TRUE(Config::from_url("unix:///run/s").addresses.at(0).is_unix_socket());
}

TEST(Url, CarriesCredentials) {
  EXPECT_EQ(read("redis://:pw@h"), "|pw|h:6379|0");
  EXPECT_EQ(read("redis://pw@h"), "|pw|h:6379|0");
  EXPECT_EQ(read("redis://a%3Ab:%25%c3%A9@h/2"), "a:b|%é|h:6379|2");
  EXPECT_EQ(read("redis://ada:p@s:s/w?o#rd@h"), "ada|p@s:s/w?o#rd|h:6379|0");
}

TEST(Url, AMalformedOneIsRefusedWithoutBeingShown) {
  for (const std::string_view url : {"",
                                     "redis://",
                                     "redis://:hunter2@",
                                     "http://:hunter2@h",
                                     "redis://:hunter2@h:",
                                     "redis://:hunter2@h:0",
                                     "redis://h:65536",
                                     "redis://h:-1",
                                     "redis://ada:hunter2",
                                     "redis://h/x",
                                     "redis://h/-1",
                                     "redis://h/1/2",
                                     "redis://h/99999999999",
                                     "redis://[::1",
                                     "redis://[::1]6379",
                                     "redis://::1",
                                     "redis://h?password=hunter2",
                                     "redis://:hunter2%@h",
                                     "redis://:hunter2%4@h",
                                     "redis://:hunter2%zz@h",
                                     "redis+uds://relative"}) {
    EXPECT_FAILS(Errc::invalid_config, Config::from_url(url)) << url;
    EXPECT_FALSE(mentions(message_of([&] { return Config::from_url(url); }), "hunter2"));
  }
}

TEST(Settings, ReachThisMachineByDefault) {
  EXPECT_EQ(Config().addresses.at(0).to_string(), "127.0.0.1:6379");
}

TEST(Settings, PrintWithoutThePassword) {
  std::ostringstream out;
  out << Config::from_url("redis://ada:hunter2@cache.example:7000/3");
  EXPECT_TRUE(mentions(out.str(), "cache.example:7000"));
  EXPECT_TRUE(mentions(out.str(), "ada"));
  EXPECT_FALSE(mentions(out.str(), "hunter2"));
}

TEST(Settings, ABadOneIsRefusedByName) {
  const testing::RedisServer down({.start = false});
  const auto refused = [&](std::string_view setting, const std::function<void(Config&)>& spoil) {
    Config config = Config::from_url(down.url());
    spoil(config);
    EXPECT_FAILS(Errc::invalid_config, Client(config)) << setting;
    EXPECT_TRUE(mentions(message_of([&] { return Client(config); }), setting));
  };
  refused("addresses", [](Config& c) { c.addresses.clear(); });
  refused("addresses", [](Config& c) { c.addresses[0].host.clear(); });
  refused("from_url", [&](Config& c) { c.addresses[0].host = down.url(); });
  refused("socket path",
          [](Config& c) { c.addresses = {Address::unix_socket(std::string(200, '/'))}; });
  refused("database", [](Config& c) { c.database = -1; });
  refused("client_name", [](Config& c) { c.client_name = "two words"; });
  refused("::timeout", [](Config& c) { c.timeout = 0s; });
  refused("connect_timeout", [](Config& c) { c.connect_timeout = -1s; });
  refused("retry_delay", [](Config& c) { c.retry_delay.longest = 0s; });
  refused("reconnect_delay", [](Config& c) { c.reconnect_delay.first = 1us; });
  refused("idle_timeout", [](Config& c) { c.idle_timeout = 0s; });
  refused("heartbeat_interval", [](Config& c) { c.heartbeat_interval = 0s; });
  refused("recheck_interval", [](Config& c) { c.recheck_interval = 0s; });
  refused("lock_watchdog_timeout", [](Config& c) { c.lock_watchdog_timeout = 30ms; });
  refused("max_backlog ", [](Config& c) { c.max_backlog = 0; });
  refused("max_backlog_bytes", [](Config& c) { c.max_backlog_bytes = 0; });
  refused("max_callback_threads", [](Config& c) { c.max_callback_threads = 0; });
}

TEST(Durations, AreRoundedUpAndKeptInRange) {
  using Seconds = std::chrono::duration<double>;
  EXPECT_EQ(Duration(1.5s).milliseconds(), 1500ms);
  EXPECT_EQ(Duration(Seconds(1e-12)).nanoseconds(), 1ns);
  EXPECT_EQ(Lease{1ns}.length, 1ms);
  EXPECT_EQ(Duration(std::chrono::hours::min()), Duration());
  EXPECT_EQ(Duration(Seconds(std::numeric_limits<double>::quiet_NaN())), Duration());
  EXPECT_EQ(Duration(std::chrono::hours::max()), Duration::forever());
  EXPECT_EQ(Duration::until(std::chrono::sys_days::max()), Duration::forever());
  static_assert(!std::is_convertible_v<std::chrono::seconds, Lease>);
  static_assert(!std::is_constructible_v<Lease, Ttl>);
}

}  // namespace
}  // namespace redgrid::test
