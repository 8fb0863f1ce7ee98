#include "interop/java_peer.hpp"

#include <limits>
#include <map>
#include <vector>

#include <gmock/gmock.h>

#include <redgrid/testing/redis_server.hpp>

namespace redgrid::java {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::Le;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

class JavaPeer : public ::testing::Test {
 protected:
  std::string stored(const std::string& key) { return server.command({"GET", key}).text(); }

  testing::RedisServer server;
  Client java{server.url(), {.codec = codec("StringCodec")}};
};

TEST_F(JavaPeer, SharesAMapWithTheServer) {
  const Object map = java.get("getMap", "map");
  EXPECT_EQ(map.call("put", "a", "Zoë 😀"), nullptr);
  EXPECT_EQ(server.command({"HGET", "map", "a"}).text(), "Zoë 😀");

  server.command({"HSET", "map", "b", "two"}).check();
  map.call("putAll", std::map<std::string, std::string>{{"c", "three"}});
  EXPECT_EQ(map.call("getAll", list("a", "c")), Json({{"a", "Zoë 😀"}, {"c", "three"}}));
  EXPECT_EQ(map.call<int>("fastRemove", "a", "c", "absent"), 2);
  EXPECT_EQ(map.call("keySet"), list("b"));
  EXPECT_EQ(map.get("getAsync", "b").call<std::string>("get"), "two");
}

TEST_F(JavaPeer, GivesArgumentsTheirTypes) {
  const Object bucket = java.get("getBucket", "value", codec("JsonJacksonCodec"));
  const auto encoded = [&](const auto& value) {
    bucket.call("set", value);
    return stored("value");
  };
  EXPECT_EQ(encoded(5), "5");
  EXPECT_EQ(encoded(std::int64_t{5}), R"(["java.lang.Long",5])");
  EXPECT_EQ(bucket.start("get").type(), "java.lang.Long");
  EXPECT_EQ(encoded(1.0), "1.0");
  EXPECT_EQ(encoded(-std::numeric_limits<double>::infinity()), R"("-Infinity")");
  EXPECT_EQ(encoded(true), "true");
  EXPECT_EQ(encoded(std::vector{1, 2}), R"(["java.util.ArrayList",[1,2]])");
  EXPECT_EQ(encoded(structure("Point", {{"x", 1}, {"y", -2}})),
            R"({"@class":"com.example.Point","x":1,"y":-2})");
}

TEST_F(JavaPeer, PassesBytesAndTimes) {
  const std::string binary("\0\xff\n", 3);
  const Object bucket = java.get("getBucket", "bytes", codec("ByteArrayCodec"));
  bucket.call("set", bytes(binary), 1h);
  EXPECT_EQ(stored("bytes"), binary);
  EXPECT_EQ(bucket.call("get"), bytes(binary));
  EXPECT_THAT(server.command({"TTL", "bytes"}).integer(), AllOf(Gt(3000), Le(3600)));

  bucket.call("expire", std::chrono::system_clock::now() + 2h);
  EXPECT_THAT(server.command({"TTL", "bytes"}).integer(), AllOf(Gt(6000), Le(7200)));
}

TEST_F(JavaPeer, PassesStructsAndEnums) {
  const Json user = Json::parse(R"({"active":true,"home":{"x":1,"y":-2},"id":7,"name":"Zoë",
                                    "score":1.5,"tags":["a","b"],"version":3})");
  const Object users =
      java.get("getMap", "users", codec("TypedJsonJacksonCodec", "String", "User"));
  users.call("put", "zoe", structure("User", user));
  EXPECT_EQ(server.command({"HGET", "users", R"("zoe")"}).text(), user.dump());
  EXPECT_EQ(users.call("get", "zoe"), user);

  const Object limiter = java.get("getRateLimiter", "limiter");
  EXPECT_TRUE(limiter.call<bool>("trySetRate", constant("PER_CLIENT"), 10, 1s));
  EXPECT_EQ(server.command({"HGET", "limiter", "rate"}).text(), "10");
  EXPECT_EQ(limiter.get("getConfig").call("getRateType"), "PER_CLIENT");
}

TEST_F(JavaPeer, KeepsThreadsApart) {
  const Object lock = java.get("getLock", "lock");
  lock.call("lock");
  EXPECT_FALSE(lock.on("rival").call<bool>("tryLock", 0, 1000, millis));
  EXPECT_THAT([&] { lock.on("rival").call("unlock"); },
              ThrowsMessage<Exception>(StartsWith("java.lang.IllegalMonitorStateException")));

  const Pending waiting = lock.on("rival").start("lock");
  EXPECT_FALSE(waiting.done(50ms));
  lock.call("unlock");
  waiting.get();
  lock.on("rival").call("unlock");
  EXPECT_EQ(server.command({"EXISTS", "lock"}).integer(), 0);
}

TEST_F(JavaPeer, NamesAMethodThatDoesNotFit) {
  EXPECT_THAT([&] { java.call("getLock", 1, true); },
              ThrowsMessage<Exception>(HasSubstr("getLock takes [Integer, Boolean]")));
}

TEST_F(JavaPeer, CollectsMessages) {
  const Listener messages = java.listen(java.get("getTopic", "events"));
  EXPECT_EQ(server.command({"PUBLISH", "events", "hello"}).integer(), 1);
  EXPECT_EQ(messages.next(), list("events", "hello"));
  EXPECT_EQ(messages.next(10ms), nullptr);
}

TEST_F(JavaPeer, RunsWorkloads) {
  const Object map = java.get("getMap", "counts");
  const Object lock = java.get("getLock", "lock");
  java.workloads().call("incrementUnderLock", lock, map, "locked", 4, 10);
  java.workloads().call("incrementByCompute", map, "computed", 3, 10);
  java.workloads().call("incrementByMerge", map, "merged", 2, 10);
  EXPECT_THAT(server.command({"HMGET", "counts", "locked", "computed", "merged"}).texts(),
              ElementsAre("40", "30", "20"));
}

TEST_F(JavaPeer, AppliesOptions) {
  server.command({"ACL", "SETUSER", "ada", "on", ">secret", "~app:*", "+@all"}).check();
  server.command({"ACL", "SETUSER", "default", "off"}).check();
  server.command({"SELECT", "2"}).check();
  Config config = Config::from_url("redis://ada:secret@" + server.address() + "/2");
  config.key_prefix = "app:";
  config.lock_watchdog_timeout = 1h;
  const Client other(config);
  other.get("getBucket", "kryo").call("set", "ab");
  EXPECT_EQ(stored("app:kryo"), "\x03\x61\xe2");
  other.get("getLock", "lock").call("lock");
  EXPECT_GT(server.command({"TTL", "app:lock"}).integer(), 3000);
}

TEST_F(JavaPeer, EndsAClientsConnectionsWithIt) {
  const std::string before = server.info("connected_clients");
  {
    const Client other(server.url());
    EXPECT_TRUE(testing::eventually([&] { return server.info("connected_clients") != before; }));
  }
  EXPECT_TRUE(testing::eventually([&] { return server.info("connected_clients") == before; }));
}

TEST_F(JavaPeer, EndsAClientsBlockedCallsWithIt) {
  const Pending taken = [&] {
    const Client other(server.url());
    Pending take = other.get("getBlockingQueue", "jobs").start("take");
    EXPECT_TRUE(testing::eventually([&] { return server.info("blocked_clients") == "1"; }));
    return take;
  }();
  EXPECT_THROW(taken.get(), Exception);
  EXPECT_TRUE(testing::eventually([&] { return server.info("blocked_clients") == "0"; }));
}

}  // namespace
}  // namespace redgrid::java
