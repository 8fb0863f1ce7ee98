// The whole API at a glance, as a first program would use it.

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>
#include <gmock/gmock.h>

#include <redgrid/asio.hpp>
#include <redgrid/json.hpp>
#include <redgrid/redgrid.hpp>
#include <redgrid/testing/redis_server.hpp>

namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
using redgrid::testing::eventually;

struct User {
  std::string name;
  int age = 0;
  bool operator==(const User&) const = default;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(User, name, age)

struct Overview : testing::Test {
  redgrid::testing::RedisServer server;
  redgrid::Client client{server.url()};
  User user{"Ada", 36};
};

TEST_F(Overview, Config) {
  auto config = redgrid::Config::from_url(server.address());
  config.lock_watchdog_timeout = 10s;
  config.codec = redgrid::Codec::kryo;
  redgrid::Client beside_java(config);

  redgrid::RMap<std::string, int>(beside_java, "m").fast_put("abc", 1);
  EXPECT_EQ(client.command("HGET", "m", "\x03\x61\x62\xe3").text(), "\x02\x02");
  redgrid::RLock lock(beside_java, "l");
  const std::scoped_lock held(lock);
  EXPECT_THAT(lock.remain_time_to_live().value(),
              testing::AllOf(testing::Gt(5s), testing::Le(10s)));
}

TEST_F(Overview, Lock) {
  redgrid::RLock lock(client, "orders");
  {
    std::scoped_lock held(lock);
    EXPECT_TRUE(lock.is_held_by_current_thread());
  }
  lock.lock(redgrid::Lease{10s});
  EXPECT_LE(lock.remain_time_to_live(), 10s);
  EXPECT_TRUE(lock.unlock());
  ASSERT_TRUE(lock.try_lock_for(2s, redgrid::Lease{10s}));
  EXPECT_TRUE(lock.unlock());

  redgrid::LockGuard guard = lock.acquire();
  EXPECT_TRUE(guard.held());
  EXPECT_FALSE(guard.stop_token().stop_requested());
  EXPECT_FALSE(lock.try_acquire());
  std::jthread([&] { EXPECT_TRUE(guard.unlock()); }).join();
  std::optional<redgrid::LockGuard> maybe = lock.try_acquire(2s);
  EXPECT_TRUE(maybe && maybe->held());
}

TEST_F(Overview, Map) {
  redgrid::RMap<std::string, User> users(client, "users");
  std::optional<User> old = users.put("ada", user);
  EXPECT_EQ(old, std::nullopt);
  EXPECT_EQ(users.get("ada"), user);
  std::map<std::string, User> seen;
  for (const auto& [id, u] : users) seen[id] = u;
  EXPECT_THAT(seen, testing::ElementsAre(testing::Pair("ada", user)));
  const auto older = [](User u) { return User{u.name, u.age + 1}; };
  EXPECT_EQ(users.compute_if_present("ada", older).value().age, 37);
}

TEST_F(Overview, Queue) {
  redgrid::RBlockingQueue<std::string> jobs(client, "jobs");
  jobs.add("a");
  EXPECT_EQ(jobs.poll(), "a");
  EXPECT_EQ(jobs.poll(50ms), std::nullopt);
  std::jthread producer([&] { jobs.add("b"); });
  EXPECT_EQ(jobs.take(), "b");
}

TEST_F(Overview, Topic) {
  redgrid::RTopic<std::string> events(client, "events");
  std::atomic<int> heard = 0;
  redgrid::Subscription sub =
      events.subscribe([&](const std::string& message) { heard += message == "hello" ? 1 : 0; });
  redgrid::Subscription named =
      events.subscribe([&](const std::string& channel, const std::string&) {
        heard += channel == "events" ? 1 : 0;
      });
  EXPECT_EQ(events.publish("hello"), 1);
  EXPECT_TRUE(eventually([&] { return heard == 2; }));
}

TEST_F(Overview, RateLimiter) {
  redgrid::RRateLimiter limiter(client, "api");
  EXPECT_TRUE(limiter.try_set_rate(redgrid::RateType::overall, 100, 1s));
  EXPECT_EQ(limiter.try_acquire().remaining, 99);
  EXPECT_TRUE(limiter.try_acquire(5, 200ms));
  limiter.acquire();

  redgrid::RRateLimiter per_user(client, "api:ada", redgrid::Rate{1, 1h});
  EXPECT_TRUE(per_user.try_acquire());
  EXPECT_GT(per_user.try_acquire().retry_after, 59min);
  EXPECT_TRUE(per_user.remain_time_to_live());
}

TEST_F(Overview, Latch) {
  redgrid::RCountDownLatch latch(client, "ready");
  EXPECT_TRUE(latch.try_set_count(2));
  latch.count_down();
  EXPECT_FALSE(latch.wait_for(10ms));
  std::jthread last([&] { latch.count_down(); });
  latch.wait();
  EXPECT_EQ(latch.get_count(), 0);
}

TEST_F(Overview, Views) {
  redgrid::RMap<std::string, User> users(client, "users");
  users.fast_put("ada", user);
  EXPECT_EQ(users.with_timeout(5s).get("ada"), user);
  redgrid::Future<std::optional<User>> f = users.async().get("ada");
  EXPECT_EQ(f.get(), user);

  asio::io_context io;
  auto read = [&]() -> asio::awaitable<std::optional<User>> {
    co_return co_await users.async().get("ada")(asio::use_awaitable);
  };
  auto awaited = asio::co_spawn(io, read, asio::use_future);
  io.run();
  EXPECT_EQ(awaited.get(), user);

  redgrid::Batch batch(client);
  auto later = users.in(batch).get("ada");
  batch.execute();
  EXPECT_EQ(later.get(), user);
}

}  // namespace
