#include <set>

#include "config/config_test.hpp"

namespace redgrid::test {
namespace {

using Printing = ConfigTest;

TEST_F(Printing, EverySettingShows) {
  using Change = void (*)(Config&);
  const Change changes[] = {
      [](Config& c) { c.addresses.push_back({"b", 1}); },
      [](Config& c) { c.mode = Mode::cluster; },
      [](Config& c) { c.sharded_channels = ShardedChannels::off; },
      [](Config& c) { c.mode = Mode::sentinel; },
      [](Config& c) { c.sentinel.master_name = "m"; },
      [](Config& c) { c.sentinel.username = "u"; },
      [](Config& c) { c.sentinel.discover = false; },
      [](Config& c) { c.tls.emplace(); },
      [](Config& c) { c.tls->verify = TlsConfig::Verify::none; },
      [](Config& c) { c.tls->ca_file = "a"; },
      [](Config& c) { c.tls->certificate_file = "b"; },
      [](Config& c) { c.tls->key_file = "c"; },
      [](Config& c) { c.tls->server_name = "d"; },
      [](Config& c) { c.tls->min_version = TlsConfig::Version::tls1_3; },
      [](Config& c) { c.tls->ciphers = {"e"}; },
      [](Config& c) { c.username = "u"; },
      [](Config& c) { c.password = "p"; },
      [](Config& c) { c.credentials = [](const Address&) { return Credentials{}; }; },
      [](Config& c) { c.database = 1; },
      [](Config& c) { c.client_name = "n"; },
      [](Config& c) { c.lazy_connect = true; },
      [](Config& c) { c.codec = Codec::kryo; },
      [](Config& c) { c.key_prefix = "k"; },
      [](Config& c) { c.prefix_side_keys = true; },
      [](Config& c) { c.read_from = ReadFrom::any; },
      [](Config& c) { c.address_map[{}] = {}; },
      [](Config& c) { c.host_map["a"] = "b"; },
      [](Config& c) { c.replica_acks = 0; },
      [](Config& c) { c.retry_attempts = 0; },
      [](Config& c) { c.retry_delay.first = 1ms; },
      [](Config& c) { c.reconnect_delay.longest = 1ms; },
      [](Config& c) { c.log_level = LogLevel::error; },
  };
  Config config;
  std::set<std::string> seen{printed(config)};
  const auto expect_new = [&] { EXPECT_TRUE(seen.insert(printed(config)).second) << config; };
  for (const Change change : changes) {
    change(config);
    expect_new();
  }
  for (Duration* time :
       {&config.scan_interval, &config.dns_interval, &config.replica_ack_timeout,
        &config.connect_timeout, &config.timeout, &config.idle_timeout, &config.heartbeat_interval,
        &config.recheck_interval, &config.lock_watchdog_timeout, &config.shutdown_timeout}) {
    *time = Duration::forever();
    expect_new();
  }
  for (auto* limit :
       {&config.max_backlog, &config.max_backlog_bytes, &config.max_callback_threads}) {
    ++*limit;
    expect_new();
  }
}

TEST_F(Printing, NoSecretShows) {
  Config config = Config::from_url("rediss+sentinel://ada:opensesame@a/m");
  config.sentinel.password = "opensesame";
  config.addresses.push_back({"redis://:opensesame@b"});
  config.tls = {.ca_password = "opensesame",
                .certificate_file = "-----BEGIN\nopensesame",
                .key_password = "opensesame",
                .ca_pem = "opensesame",
                .key_pem = "opensesame"};
  EXPECT_EQ(printed(config).find("opensesame"), std::string::npos) << config;
  EXPECT_NE(printed(config).find(R"( username="ada" password=***)"), std::string::npos) << config;
}

}  // namespace
}  // namespace redgrid::test
