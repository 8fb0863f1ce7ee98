#include <map>
#include <ranges>
#include <string>
#include <thread>

#include <redgrid/collections/map_cache.hpp>
#include <redgrid/collections/set_cache.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/object_test.hpp"

namespace redgrid::test {
namespace {

using Cache = RMapCache<int, int>;

std::map<int, int> entries(int first, int count) {
  std::map<int, int> all;
  for (int key = first; key < first + count; ++key) all[key] = key;
  return all;
}

class Sweeper : public ::testing::Test {
 protected:
  bool server_empties() {
    return eventually([&] { return server.info("db0").empty(); }, 60s);
  }

  testing::RedisServer server;
  Client client{server.url()};
};

TEST_F(Sweeper, M4_DroppedMapsAreSweptWithTheirIndexesAndForgotten) {
  for (int first = 0; first < 100'000; first += 500) {
    Future<void> last;
    for (int i = first; i < first + 500; ++i) {
      const auto cache = Cache(client, "cache" + std::to_string(i)).with_timeout(1min).async();
      last = cache.fast_put(1, 1, Ttl{1ms}, MaxIdle{1h});
      if (i % 2 == 0) cache.del();
    }
    last.get();
  }
  EXPECT_TRUE(eventually([&] { return server.command({"DBSIZE"}).integer() == 0; }, 2min));

  const auto no_more_sweeps = [&] {
    const std::string before = server.info("cmdstat_time");
    std::this_thread::sleep_for(2100ms);
    return !before.empty() && server.info("cmdstat_time") == before;
  };
  EXPECT_TRUE(eventually(no_more_sweeps, 30s));
}

TEST_F(Sweeper, WakesAtADeadlineLongAfterTheLastUse) {
  Cache(client, "cache").fast_put(1, 1, Ttl{2500ms});
  EXPECT_TRUE(server_empties());
}

TEST_F(Sweeper, GoesOnAfterItsConnectionIsLost) {
  Cache(client, "cache").fast_put(1, 1, Ttl{400ms});
  server.command({"CLIENT", "KILL", "TYPE", "normal"});
  EXPECT_TRUE(server_empties());
}

TEST_F(Sweeper, AReaderSweepsWhatAnotherClientLeft) {
  Cache(Client(server.url()), "cache").fast_put(1, 1, Ttl{1ms});
  EXPECT_FALSE(Cache(client, "cache").contains(2));
  EXPECT_TRUE(server_empties());
}

// In these, the client that wrote the expired entries is gone before its first sweep.

TEST_F(Sweeper, OneSliceTakesIdleEntriesAsWellAsThosePastTheirTtl) {
  {
    const Cache cache(Client(server.url()), "cache");
    cache.fast_put(-1, 1, Ttl{1ms});
    cache.fast_put(-2, 1, MaxIdle{1ms});
  }
  std::this_thread::sleep_for(5ms);
  // Just enough to bring one slice with it.
  Cache(client, "cache").put_all(entries(0, 250));
  EXPECT_EQ(server.command({"HLEN", "cache"}).integer(), 250);
}

TEST_F(Sweeper, ABulkWriteToAMapSweepsAsMuchAsItAdds) {
  Cache(Client(server.url()), "cache").put_all(entries(0, 2000), Ttl{1ms});
  std::this_thread::sleep_for(5ms);
  Cache(client, "cache").put_all(entries(2000, 2000), Ttl{1h});
  EXPECT_EQ(server.command({"HLEN", "cache"}).integer(), 2000);
}

TEST_F(Sweeper, ABulkWriteToASetSweepsAsMuchAsItAdds) {
  RSetCache<int>(Client(server.url()), "cache").add_all(std::views::iota(0, 2000), Ttl{1ms});
  std::this_thread::sleep_for(5ms);
  RSetCache<int>(client, "cache").add_all(std::views::iota(2000, 4000), Ttl{1h});
  EXPECT_EQ(server.command({"ZCARD", "cache"}).integer(), 2000);
}

}  // namespace
}  // namespace redgrid::test
