#include <atomic>
#include <stdexcept>
#include <thread>

#include "support.hpp"

namespace redgrid::test {
namespace {

TEST(CredentialsCallback, F3_IsAskedForEveryNewConnection) {
  RedisServer server({.config = {"requirepass pw1"}});
  std::atomic<int> version = 1;
  Config config = Config::from_url(server.url());
  config.password = "unused";
  config.credentials = [&](const Address& address) {
    EXPECT_EQ(address, address_of(server));
    return Credentials{"", "pw" + std::to_string(version)};
  };
  const Client client(config);
  const Subscription subscription =
      RTopic<int>(client, "topic").subscribe([](int) {}, [](const Error&) {});

  ++version;
  server.command({"CONFIG", "SET", "requirepass", "pw2"}).check();
  server.command({"CLIENT", "KILL", "USER", "default"}).check();
  EXPECT_TRUE(eventually([&] { return listeners(server, "topic") == 1; }));
  EXPECT_TRUE(RLock(client, "lock").acquire().unlock());
}

TEST(CredentialsCallback, WhatItThrowsIsNotShownAndItIsAskedAgain) {
  const RedisServer server({.config = {"requirepass pw"}});
  const CapturedLog log;
  std::atomic<bool> broken = true;
  Config config = Config::from_url(server.url());
  config.lazy_connect = true;
  config.log_sink = log.sink();
  config.credentials = [&](const Address&) {
    if (broken) throw std::runtime_error("hunter2");
    return Credentials{"", "pw"};
  };
  const Client client(config);
  EXPECT_TRUE(fails_with(Errc::auth_failed, "callback threw", [&] { client.command("PING"); }));
  EXPECT_TRUE(log.gets("callback threw"));
  EXPECT_EQ(log.text().find("hunter2"), std::string::npos);

  broken = false;
  EXPECT_TRUE(eventually([&] { return client.async().command("PING").result().has_value(); }));
}

TEST(CredentialsCallback, ASlowOneHasTheWholeConnectTimeoutInEveryMode) {
  const RedisServer server;
  Config replicated = Config::from_url(server.url());
  replicated.mode = Mode::replicated;
  std::vector<std::jthread> clients;
  for (Config config : {replicated, config_for(shared_cluster())}) {
    config.credentials = [](const Address&) {
      std::this_thread::sleep_for(1200ms);
      return Credentials();
    };
    clients.emplace_back([config] { EXPECT_NO_THROW(Client{config}); });
  }
}

}  // namespace
}  // namespace redgrid::test
