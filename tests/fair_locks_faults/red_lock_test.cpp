#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/failures.hpp"
#include "support/turns.hpp"

namespace redgrid::test {
namespace {

class RedLock : public ::testing::Test {
 protected:
  struct Site {
    testing::RedisServer server;
    testing::Proxy proxy{server.port()};
  };

  RedLock() {
    config.lazy_connect = true;
    config.timeout = 1h;  // so that waiting for a silent server would hang the test
    config.shutdown_timeout = 10ms;
    config.log_sink = log.sink();
  }

  /// The lock, through new clients.
  [[nodiscard]] RRedLock connect() {
    std::vector<AnyLock> members;
    for (const Site& site : sites) {
      config.addresses = Config::from_url(site.proxy.url()).addresses;
      members.emplace_back(RLock(Client(config), "lock"));
    }
    return RRedLock(members);
  }
  /// The same, once it has used every server.
  [[nodiscard]] RRedLock connect_fully() {
    RRedLock lock = connect();
    LockGuard guard = lock.acquire();
    EXPECT_TRUE(is_stored_on(5));
    EXPECT_TRUE(guard.unlock());
    EXPECT_TRUE(is_stored_on(0));
    return lock;
  }
  [[nodiscard]] bool is_stored_on(std::ptrdiff_t servers) {
    const auto has_it = [](Site& site) {
      return site.server.running() && site.server.command({"EXISTS", "lock"}).integer() == 1;
    };
    return eventually([&] { return std::ranges::count_if(sites, has_it) == servers; });
  }

  std::array<Site, 5> sites;
  CapturedLog log;
  Config config;
};

TEST_F(RedLock, L11_ReturnsAtQuorumWithTwoServersCut) {
  const RRedLock lock = connect();
  const RRedLock rival = connect();
  sites[0].proxy.cut();
  sites[3].proxy.cut();
  LockGuard guard = lock.acquire();
  EXPECT_TRUE(is_stored_on(3));
  EXPECT_FALSE(rival.try_lock());
  EXPECT_TRUE(guard.unlock());
  EXPECT_TRUE(is_stored_on(0));
}

TEST_F(RedLock, L11_ExcludesWithOneServerKilledAndOneStopped) {
  sites[1].server.kill();
  sites[2].server.pause();
  expect_exclusion(std::vector{connect(), connect(), connect()}, 5);
}

TEST_F(RedLock, L11_AMajorityThatComesTooLateIsReleasedEverywhere) {
  const RRedLock lock = connect_fully();
  for (const std::size_t slow : {0U, 1U, 2U}) sites.at(slow).proxy.delay_replies(300ms);
  EXPECT_FAILS(Errc::timeout, lock.try_acquire(Lease{200ms}));
  EXPECT_TRUE(is_stored_on(0));
}

TEST_F(RedLock, L11_ValidityCountsFromTheRequest) {
  const RRedLock lock = connect_fully();
  for (Site& site : sites) site.proxy.delay_replies(300ms);
  const LockGuard guard = lock.acquire(Lease{2s});
  ASSERT_TRUE(is_stored_on(0));
  EXPECT_FALSE(guard.held());
}

TEST_F(RedLock, AMinorityIsGivenBack) {
  for (const std::size_t taken : {0U, 2U, 4U}) {
    sites.at(taken).server.command({"HSET", "lock", "rival", "1"});
  }
  const RRedLock lock = connect();
  EXPECT_FALSE(lock.try_lock_for(100ms));
  EXPECT_TRUE(is_stored_on(3));
  sites[2].server.command({"DEL", "lock"});
  EXPECT_TRUE(lock.acquire().unlock());
}

TEST_F(RedLock, FailsIfAMajorityIsDown) {
  for (const std::size_t down : {0U, 1U, 2U}) sites.at(down).proxy.refuse_connections();
  const RRedLock lock = connect();
  EXPECT_THROW(lock.with_timeout(300ms).lock(), Error);
  EXPECT_TRUE(is_stored_on(0));
}

TEST_F(RedLock, IsHeldForAsLongAsAMajorityIs) {
  config.lock_watchdog_timeout = 2s;
  const LockGuard guard = connect().acquire();
  ASSERT_TRUE(is_stored_on(5));
  sites[0].server.kill();
  sites[1].server.pause();
  EXPECT_FALSE(eventually([&] { return !guard.held(); }, 2500ms));
  sites[2].server.command({"DEL", "lock"});
  EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
  EXPECT_FALSE(guard.held());
}

}  // namespace
}  // namespace redgrid::test
