// What needs a server of its own: logins, databases, and counts of connections and commands.

#include <algorithm>
#include <array>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>

#include <redgrid/redgrid.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Strings = std::vector<std::string>;

struct OwnServer : ::testing::Test {
  OwnServer() { config.log_sink = log.sink(); }

  /// The lines of CLIENT LIST, other than the fixture's own.
  Strings connections() {
    Strings lines;
    std::istringstream list(server.command({"CLIENT", "LIST"}).text());
    for (std::string line; std::getline(list, line);) {
      if (!mentions(line, "user=fixture")) lines.push_back(line);
    }
    return lines;
  }

  /// Uses every kind of connection: shared, direct, blocking and subscribed.
  static Subscription exercise(const Client& client) {
    const RBlockingQueue<int> queue(client, "queue");
    EXPECT_EQ(queue.poll(5ms), std::nullopt);
    queue.add_all({1, 2});
    EXPECT_EQ(queue.take(), 1);
    EXPECT_EQ(queue.poll(), 2);
    EXPECT_TRUE(RLock(client, "lock").acquire().unlock());
    client.command("SET", "witness", 1);
    return RTopic<int>(client, "topic").subscribe([](int) {});
  }

  void expect_every_connection_has(std::string_view field) {
    const Client client(config);
    const Subscription subscription = exercise(client);
    EXPECT_TRUE(eventually([&] {
      const Strings lines = connections();
      return lines.size() >= 3 && std::ranges::all_of(lines, [&](const std::string& line) {
               return static_cast<bool>(mentions(line, field));
             });
    })) << ::testing::PrintToString(connections());
  }

  void add_user(const Strings& rules) {
    Strings words{"ACL", "SETUSER", "ada", "on", ">p@ss word"};
    words.insert(words.end(), rules.begin(), rules.end());
    server.command(words).check();
    config.username = "ada";
    config.password = "p@ss word";
  }

  testing::RedisServer server;
  CapturedLog log;
  Config config = Config::from_url(server.url());
};

TEST_F(OwnServer, CopiesOfAClientAreOneClient) {
  std::optional<Client> first(std::in_place, server.address());
  const Client copy = *first;
  EXPECT_EQ(copy.id(), first->id());
  EXPECT_EQ(copy.id().size(), 36);
  EXPECT_NE(copy.id(), Client(config).id());
  EXPECT_EQ(copy.config().addresses.at(0).port, server.port());
  first.reset();
  EXPECT_EQ(copy.command("PING").text(), "PONG");

  const RQueue<int> queue(copy, "queue");
  copy.shutdown();
  copy.shutdown();
  EXPECT_FAILS(Errc::shut_down, queue.size());
  EXPECT_FAILS(Errc::shut_down, RLock(copy, "lock").async().acquire().get());
}

TEST_F(OwnServer, TheLastHandleClosesEveryConnection) {
  {
    const Subscription subscription = exercise(Client(config));
    EXPECT_EQ(server.command({"PUBLISH", "topic", "1"}).integer(), 1);
  }
  EXPECT_TRUE(eventually([&] { return connections().empty(); }));
}

TEST_F(OwnServer, AServerThatIsDownIsNamedInTheError) {
  server.kill();
  EXPECT_FAILS(Errc::unreachable, Client(config));
  EXPECT_TRUE(mentions(message_of([&] { return Client(config); }), server.address()));
}

TEST_F(OwnServer, APasswordMustMatchTheServers) {
  const auto complaint = [&](const char* password) {
    config.password = password;
    EXPECT_FAILS(Errc::auth_failed, Client(config));
    return message_of([&] { return Client(config); });
  };
  EXPECT_TRUE(mentions(complaint("right"), "needs none"));
  server.command({"CONFIG", "SET", "requirepass", "right"}).check();
  EXPECT_TRUE(mentions(complaint(""), "needs a password"));
  EXPECT_TRUE(mentions(complaint("wrong"), "refused the login"));
  EXPECT_TRUE(exercise(Client("redis://:right@" + server.address())));
}

TEST_F(OwnServer, EveryConnectionLogsInAsTheUser) {
  add_user({"~*", "&*", "+@all", "-@dangerous"});
  expect_every_connection_has(" user=ada");
  config.username = "nobody";
  EXPECT_FAILS(Errc::auth_failed, Client(config));
}

TEST_F(OwnServer, WhatTheUserMayNotDoIsDenied) {
  add_user({"~mine*", "resetchannels", "+@all", "-hset"});
  const Client client(config);
  EXPECT_FAILS(Errc::permission_denied, RQueue<int>(client, "theirs").add(1));
  EXPECT_FAILS(Errc::permission_denied, (RMap<int, int>(client, "mine").put(1, 1)));
  EXPECT_FAILS(Errc::permission_denied, RTopic<int>(client, "mine").publish(1));
  EXPECT_FAILS(Errc::permission_denied, RTopic<int>(client, "mine").subscribe([](int) {}));
  EXPECT_TRUE(RQueue<int>(client, "mine").offer(1));
}

TEST_F(OwnServer, EveryConnectionSelectsTheDatabase) {
  config.database = 3;
  expect_every_connection_has(" db=3 ");
  EXPECT_EQ(server.command({"DBSIZE"}).integer(), 0);
  config.database = 9'999;
  EXPECT_FAILS(Errc::invalid_config, Client(config));
}

TEST_F(OwnServer, EveryConnectionHasTheClientsName) {
  config.client_name = "billing-7";
  expect_every_connection_has(" name=billing-7 ");
}

TEST_F(OwnServer, EveryConnectionGoesThroughAUnixSocket) {
  config = Config::from_url("redis+uds://" + server.socket_path().string());
  expect_every_connection_has(server.socket_path().string());
}

TEST_F(OwnServer, ThePrefixJoinsNamesButNotRawKeys) {
  config.key_prefix = "app:";
  const Client client(config);
  const RRateLimiter limiter(client, "api", Rate{1, 1h});
  limiter.acquire();
  client.command("SET", "raw", 1);

  Strings keys = server.command({"KEYS", "*"}).texts();
  std::ranges::sort(keys);
  EXPECT_EQ(keys, (Strings{"app:api", "raw", "{app:api}:permits", "{app:api}:value"}));
  EXPECT_EQ(limiter.name(), "api");
  EXPECT_TRUE(RRateLimiter(client, "app:api").exists()) << "as in Java, it is not added twice";
}

TEST_F(OwnServer, IdleConnectionsCloseAndOpenAgain) {
  config.idle_timeout = 20ms;
  config.timeout = 1h;
  config.heartbeat_interval = 20ms;  // a subscriber finds itself unused at a heartbeat
  const Client client(config);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(exercise(client));
    EXPECT_TRUE(eventually([&] { return connections().size() == 1; }))
        << ::testing::PrintToString(connections());
  }
}

TEST_F(OwnServer, AHandlesTimeoutIsItsOwnInEveryView) {
  config.timeout = Duration::forever();
  const Client client(config);
  const RQueue<int> patient(client, "queue");
  const RQueue<int> hasty = patient.with_timeout(10ms);
  server.pause();
  auto size = patient.async().size();
  EXPECT_FAILS(Errc::timeout, hasty.size());
  EXPECT_FAILS(Errc::timeout, hasty.async().size().get());
  Batch batch(client);
  static_cast<void>(hasty.in(batch).size());
  EXPECT_FAILS(Errc::timeout, batch.execute());
  server.resume();
  EXPECT_EQ(size.get(), 0);
}

TEST_F(OwnServer, TheLongestTimesAreUsable) {
  for (Duration* time :
       {&config.connect_timeout, &config.timeout, &config.idle_timeout, &config.heartbeat_interval,
        &config.recheck_interval, &config.lock_watchdog_timeout, &config.shutdown_timeout}) {
    *time = std::chrono::hours::max();
  }
  EXPECT_TRUE(exercise(Client(config)));
}

TEST_F(OwnServer, TheSinkGetsWhatReachesTheLevelAndMayThrow) {
  const auto levels_at = [&](LogLevel threshold) {
    const Collector<LogLevel> levels;
    config.log_level = threshold;
    config.log_sink = [levels](LogLevel level, std::string_view /*message*/) {
      levels.add(level);
      throw std::runtime_error("the disk is full");
    };
    const Client client(config);
    RLock(client, "lock").unlock();
    client.async().command("PING").then([](auto) { throw std::runtime_error("broken"); });
    client.shutdown();
    return levels.first(threshold == LogLevel::error ? 1 : 2);
  };
  EXPECT_EQ(levels_at(LogLevel::warning), (std::vector{LogLevel::warning, LogLevel::error}));
  EXPECT_EQ(levels_at(LogLevel::error), std::vector{LogLevel::error});
}

TEST_F(OwnServer, TheDefaultSinkWritesEscapedLinesToStderr) {
  const auto stderr_with = [&](LogSink sink) {
    config.log_sink = std::move(sink);
    ::testing::internal::CaptureStderr();
    RLock(Client(config), "a\n\x1b[b").unlock();
    return ::testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(stderr_with(Config().log_sink),
            "redgrid warning: RLock \"a\\n\\x1b[b\": unlock() by a thread that does not hold the "
            "lock\n");
  EXPECT_EQ(stderr_with(nullptr), "");
}

TEST_F(OwnServer, AdjacentCallsShareCommandsOfBoundedSize) {
  const Client client(config);
  Batch batch(client);
  for (int i = 0; i < 2'500; ++i) RQueue<int>(client, "queue").in(batch).add(i);
  batch.execute();
  EXPECT_TRUE(mentions(server.command({"INFO", "commandstats"}).text(), "cmdstat_rpush:calls=3,"));
}

TEST_F(OwnServer, PublishCountsClientsAndNotListeners) {
  const RTopic<int> topic(Client(config), "topic");
  EXPECT_EQ(topic.publish(1), 0);
  const std::array subscriptions{topic.subscribe([](int) {}), topic.subscribe([](int) {}),
                                 RTopic<int>(Client(config), "topic").subscribe([](int) {})};
  EXPECT_EQ(topic.publish(1), 2);
}

TEST_F(OwnServer, LocksAndLatchesSendRedissonsMessages) {
  testing::RedisConnection witness = server.connect();
  witness.command({"PSUBSCRIBE", "*"}).check();
  const auto next = [&] {
    const Strings message = witness.receive().value().texts();
    return message.at(2) + ' ' + message.at(3);
  };
  const Client client(config);
  RLock(client, "plain").acquire().unlock();
  EXPECT_EQ(next(), "redisson_lock__channel:{plain} 0");
  server.command({"HSET", "{t}x", "java:1", "1"}).check();
  RLock(client, "{t}x").force_unlock();
  EXPECT_EQ(next(), "redisson_lock__channel:{t}x 0");

  const RCountDownLatch latch(client, "{t}x");
  latch.try_set_count(2);
  EXPECT_EQ(next(), "redisson_countdownlatch__channel__{{t}x} 1");
  latch.count_down();
  server.command({"PUBLISH", "nothing", "before zero"}).check();
  EXPECT_EQ(next(), "nothing before zero");
  latch.count_down();
  EXPECT_EQ(next(), "redisson_countdownlatch__channel__{{t}x} 0");
}

TEST_F(OwnServer, ALockIsHandedToALocalWaiterWithoutBeingFreed) {
  const RLock lock(Client(config), "lock");
  // A client hands over for only a few milliseconds on end, which a stalled thread can miss.
  EXPECT_TRUE(eventually([&] {
    LockGuard first = lock.acquire();
    auto waiter = lock.async().acquire();
    server.command({"CONFIG", "RESETSTAT"}).check();
    first.unlock();
    LockGuard second = waiter.get();
    const bool silent = !mentions(server.command({"INFO", "commandstats"}).text(), "publish");
    return second.unlock() && silent;
  }));
}

}  // namespace
}  // namespace redgrid::test
