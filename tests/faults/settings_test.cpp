// Logins that fail, and waits of odd lengths.

#include <sstream>

#include <redgrid/locks/count_down_latch.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/rate_limiter.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/topics/topic.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

class Login : public FaultTest {
 protected:
  Login() {
    server.command({"ACL", "SETUSER", "ada", "on", ">" + secret, "~*", "&*", "+@all"}).check();
    const Config from_url = Config::from_url("redis://ada:" + secret + '@' + proxy.address());
    config.username = from_url.username;
    config.password = from_url.password;
  }
  ~Login() override { expect_no_secret(log.text()); }

  void expect_no_secret(const std::string& text) const {
    EXPECT_EQ(text.find(secret), std::string::npos) << text;
  }

  template <class Action>
  void expect_failure(Errc code, Action action) const {
    try {
      static_cast<void>(action());
      ADD_FAILURE() << "nothing was thrown";
    } catch (const Error& error) {
      EXPECT_EQ(error.errc(), code) << error.what();
      expect_no_secret(error.what());
    }
  }

  void expect_no_client(Errc code) {
    expect_failure(code, [&] { return Client(config); });
    EXPECT_TRUE(log.gets("cannot connect"));
  }

  const std::string secret = "opensesame";
};

TEST_F(Login, F1_RefusalShowsNoSecret) {
  server.command({"ACL", "SETUSER", "ada", "resetpass", ">other"}).check();
  expect_no_client(Errc::auth_failed);
}

TEST_F(Login, F1_TimeoutShowsNoSecret) {
  config.connect_timeout = 50ms;
  proxy.cut();
  expect_no_client(Errc::unreachable);
}

TEST_F(Login, F1_RefusalAfterAReconnectEndsCallsAndShowsNoSecret) {
  const Client client = connect();
  server.command({"ACL", "SETUSER", "ada", "resetpass", ">other"}).check();
  proxy.close_connections();
  ASSERT_TRUE(log.gets("lost the connection"));
  expect_failure(Errc::auth_failed, [&] { return client.command("PING"); });
  expect_failure(Errc::auth_failed, [&] { return RLock(client, "lock").acquire(); });
  expect_failure(Errc::auth_failed, [&] { return RBlockingQueue<int>(client, "queue").take(); });
  expect_failure(Errc::auth_failed,
                 [&] { return RTopic<int>(client, "topic").subscribe([](int) {}); });
}

TEST_F(Login, F1_MalformedUrlShowsNoSecret) {
  for (const std::string& url :
       {"redis://ada:" + secret, "redis://ada:" + secret + "@", "http://:" + secret + "@127.0.0.1",
        "redis://:" + secret + "%@127.0.0.1", "redis://127.0.0.1?password=" + secret,
        "redis://127.0.0.1/" + secret}) {
    expect_failure(Errc::invalid_config, [&] { return Config::from_url(url); });
  }
  config.addresses = {{"ada:" + secret + "@127.0.0.1", server.port()}};
  expect_failure(Errc::invalid_config, [&] { return Client(config); });
}

TEST_F(Login, F1_PrintedConfigShowsNoSecret) {
  std::ostringstream printed;
  printed << connect().config();
  EXPECT_NE(printed.str().find("ada"), std::string::npos);
  expect_no_secret(printed.str());
}

/// Has four objects that make a caller wait.
class OddWait : public LonePathTest {
 protected:
  OddWait() {
    latch.try_set_count(1);
    EXPECT_TRUE(limiter.try_acquire());
  }

  /// Waits for each object, on a thread each. A result says whether the wait has succeeded.
  std::vector<std::future<bool>> wait_for_each(Duration wait) {
    std::vector<std::future<bool>> waits;
    const auto start = [&](const auto& object, auto call) {
      waits.push_back(in_background([=] { return static_cast<bool>(run(object, call)); }));
    };
    start(lock, [=](const auto& view) { return view.try_acquire(wait); });
    start(latch, [=](const auto& view) { return view.wait_for(wait); });
    start(queue, [=](const auto& view) { return view.poll(wait); });
    start(limiter, [=](const auto& view) { return view.try_acquire(wait); });
    return waits;
  }

  // No message tells of a deleted limiter.
  Client connect_rechecking() {
    config.recheck_interval = 200ms;
    return connect();
  }

  void free_each() {
    theirs.unlock();
    latch.count_down();
    queue.add(1);
    limiter.del();
  }

  LockGuard theirs = RLock(bystander(), "lock").acquire();
  Client client = connect_rechecking();
  RLock lock{client, "lock"};
  RCountDownLatch latch{client, "latch"};
  RBlockingQueue<int> queue{client, "queue"};
  RRateLimiter limiter{client, "limiter", Rate(1, 1h)};
  testing::RequestCounter scripts = proxy.count_requests("EVAL");
};
REDGRID_ON_EACH_PATH(OddWait);

TEST_P(OddWait, F5_ShortWaitsEndAndDoNotSpin) {
  const auto for_ever = proxy.count_requests("LEFT\r\n$5\r\n0.000");
  for (const Duration wait :
       std::initializer_list<Duration>{0s, 1ns, 500us, 20ms, -1s, std::chrono::hours::min()}) {
    const std::size_t before = scripts.value();
    for (auto& result : wait_for_each(wait)) EXPECT_FALSE(result.get());
    EXPECT_LE(scripts.value() - before, 16U);
  }
  EXPECT_EQ(for_ever.value(), 0U);
  EXPECT_TRUE(eventually([&] { return server.info("blocked_clients") == "0"; }));
}

TEST_P(OddWait, F5_WaitOfNothingStillTriesOnce) {
  free_each();
  for (auto& result : wait_for_each(-1s)) EXPECT_TRUE(result.get());
}

TEST_P(OddWait, F5_LongestWaitDoesNotOverflow) {
  auto waits = wait_for_each(std::chrono::hours::max());
  EXPECT_TRUE(someone_blocks());
  EXPECT_TRUE(eventually([&] { return channels().size() == 2; }));
  for (auto& result : waits) EXPECT_EQ(result.wait_for(0s), std::future_status::timeout);
  free_each();
  for (auto& result : waits) EXPECT_TRUE(result.get());
}

using OddLimits = FaultTest;

TEST_F(OddLimits, F5_LongestTimeoutsLeasesAndDeadlinesDoNotOverflow) {
  constexpr auto longest = std::chrono::nanoseconds::max();
  for (Duration* limit :
       {&config.timeout, &config.connect_timeout, &config.heartbeat_interval, &config.idle_timeout,
        &config.recheck_interval, &config.lock_watchdog_timeout, &config.shutdown_timeout}) {
    *limit = longest;
  }
  const Client client = connect();
  const RLock lock(client, "lock");
  EXPECT_TRUE(lock.acquire(Lease{longest}).unlock());
  EXPECT_TRUE(lock.try_lock_until(std::chrono::system_clock::time_point::max()) && lock.unlock());
  EXPECT_TRUE(lock.try_lock_until(std::chrono::steady_clock::time_point::min()) && lock.unlock());
  EXPECT_TRUE(RRateLimiter(client, "limiter", Rate(1, longest)).try_acquire(longest));

  const RBlockingQueue<int> queue(client, "queue");
  auto element = queue.async().poll(longest);
  ASSERT_TRUE(someone_blocks());
  queue.add(7);
  EXPECT_EQ(element.get(), 7);
}

}  // namespace
}  // namespace redgrid::test
