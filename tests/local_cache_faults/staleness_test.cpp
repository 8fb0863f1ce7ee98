#include <optional>
#include <string>
#include <vector>

#include <redgrid/collections/local_cached_map.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Cached = RLocalCachedMap<std::string, int>;

class Staleness : public ::testing::Test {
 protected:
  Staleness() {
    far.fast_put("mark", 0);
    near.preload_cache();
    server.command({"HSET", "map", "wanted", "1"});
  }

  [[nodiscard]] bool empties() const {
    return eventually([&] { return near.cached_keys().empty(); });
  }

  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  Cached near{Client(proxy.url()), "map"};
  Cached far{Client(server.url()), "map"};
};

class Overtaken : public Staleness {
 protected:
  // Leaves a read of the old value on its way, with the invalidation already heard.
  void SetUp() override {
    ASSERT_TRUE(held.wait());
    far.put_all({{"wanted", 2}, {"mark", 1}});
    ASSERT_TRUE(empties());
  }

  testing::HeldReply held = proxy.hold_reply("wanted");
  Future<std::optional<int>> overtaken = near.async().get("wanted");
};

TEST_F(Overtaken, M1_TheOldValueIsNotCached) {
  held.release();
  EXPECT_EQ(overtaken.get(), 1);
  EXPECT_EQ(near.get("wanted"), 2);
}

TEST_F(Overtaken, M1_ALaterReadDoesNotShareTheFetch) {
  auto later = near.async().get("wanted");
  held.release();
  EXPECT_EQ(later.get(), 2);
}

TEST_F(Staleness, M2_AGapDropsEveryCopyAndCachingResumesAfterIt) {
  proxy.refuse_connections();
  proxy.close_connections();
  ASSERT_TRUE(empties());
  far.fast_put("mark", 1);
  EXPECT_NE(errc_of([&] { return near.with_timeout(50ms).get("mark"); }), std::nullopt);
  proxy.heal();
  EXPECT_TRUE(eventually([&] { return !errc_of([&] { near.preload_cache(); }); }));
  EXPECT_EQ(near.cached_keys().size(), 2);
  EXPECT_EQ(near.get("mark"), 1);
}

TEST_F(Staleness, M2_ASilentCutIsNoticedByTheHeartbeat) {
  Config config = Config::from_url(proxy.url());
  config.heartbeat_interval = 200ms;
  config.timeout = 1s;
  const Cached watchful(Client(config), "map");
  watchful.preload_cache();
  proxy.cut_existing();
  far.fast_put("mark", 1);
  EXPECT_TRUE(eventually([&] { return watchful.cached_keys().empty(); }));
}

TEST_F(Staleness, ConcurrentMissesShareOneFetchThatNoneCanCancel) {
  const auto fetches = proxy.count_requests("wanted");
  const auto held = proxy.hold_reply("wanted");
  auto first = near.async().get("wanted");
  ASSERT_TRUE(held.wait());
  std::vector<Future<std::optional<int>>> others;
  others.reserve(10);
  for (int i = 0; i < 10; ++i) others.push_back(near.async().get("wanted"));
  first.cancel();
  held.release();
  EXPECT_FAILS(Errc::cancelled, first.get());
  for (auto& other : others) EXPECT_EQ(other.get(), 1);
  EXPECT_EQ(fetches.value(), 1);
}

TEST_F(Staleness, AWriteThatLandsLateInvalidatesItsOwnCache) {
  const auto late = proxy.hold_request("wanted");
  EXPECT_FAILS(Errc::outcome_unknown, near.async().fast_put("wanted", 2).get());
  EXPECT_EQ(near.get("wanted"), 1);
  ASSERT_TRUE(late.deliver());
  EXPECT_TRUE(eventually([&] { return near.get("wanted") == 2; }));
}

TEST_F(Staleness, AMessageThatCannotBeReadDropsEverything) {
  for (const char* message : {"", "\x01short", "\x7f"}) {
    near.preload_cache();
    ASSERT_FALSE(near.cached_keys().empty());
    server.command({"PUBLISH", "{map}:topic", message});
    EXPECT_TRUE(empties());
  }
}

TEST_F(Staleness, AUserWithoutTheChannelCachesNothingAndWritesNothing) {
  server.command({"ACL", "SETUSER", "deaf", "on", ">word", "~*", "+@all", "resetchannels"});
  const CapturedLog log;
  Config config = Config::from_url("redis://deaf:word@" + server.address());
  config.log_sink = log.sink();
  const Cached deaf(Client(config), "map");
  EXPECT_EQ(deaf.get("wanted"), 1);
  EXPECT_TRUE(log.gets("a local cache is off"));
  EXPECT_FAILS(Errc::permission_denied, deaf.put("wanted", 2));
  EXPECT_EQ(deaf.get("wanted"), 1);
  EXPECT_TRUE(deaf.cached_keys().empty());
}

}  // namespace
}  // namespace redgrid::test
