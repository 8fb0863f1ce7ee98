#include <string>
#include <thread>

#include <redgrid/collections/map_cache.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/object_test.hpp"

namespace redgrid::test {
namespace {

using Cache = RMapCache<int, int>;

class Sweeper : public ::testing::Test {
 protected:
  bool server_empties() {
    return eventually([&] { return server.info("db0").empty(); }, 60s);
  }

  testing::RedisServer server;
  Client client{server.url()};
};

TEST_F(Sweeper, M4DroppedMapsAreSweptWithTheirIndexesAndForgotten) {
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

}  // namespace
}  // namespace redgrid::test
