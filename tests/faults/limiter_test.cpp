// A rate limiter at the edges of its window, under a crowd, and beside a wrong clock.

#include <algorithm>
#include <thread>

#include <redgrid/locks/rate_limiter.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

using std::chrono::microseconds;

constexpr auto try_one = [](const auto& limiter) { return limiter.try_acquire(); };

class Limiters : public FaultTest {
 protected:
  microseconds server_time() {
    const Strings time = server.command({"TIME"}).texts();
    return std::chrono::seconds(std::stoll(time[0])) + microseconds(std::stoll(time[1]));
  }
};

TEST_F(Limiters, R1_NoSpanAcrossTheEndOfASecondGrantsMoreThanTheRate) {
  const RRateLimiter limiter(connect(), "limiter", Rate(10, 1s));
  std::this_thread::sleep_for((1900ms - server_time() % 1s) % 1s);

  // Each grant lies between the two times, however long the calls take.
  std::vector<std::pair<microseconds, microseconds>> grants;
  ASSERT_TRUE(eventually([&] {
    for (microseconds asked = server_time(); limiter.try_acquire(); asked = grants.back().second) {
      grants.emplace_back(asked, server_time());
    }
    return grants.size() >= 20;
  }));
  for (std::size_t i = 10; i < grants.size(); ++i) {
    EXPECT_GE(grants[i].second - grants[i - 10].first, 1s) << i;
  }
}

TEST_F(Limiters, R2_CrowdInOneMillisecondLosesNoPermit) {
  constexpr std::int64_t rate = 600;
  const RRateLimiter limiter(connect(), "limiter");
  limiter.set_rate(RateType::overall, rate, 1h);
  const std::vector<Client> clients{connect(), connect(), connect(), connect()};
  const auto ask = [](const Client& client) {
    const RRateLimiter own(client, "limiter");
    std::vector<Future<RateDecision>> merged(100);
    for (auto& decision : merged) decision = own.async().try_acquire();
    std::int64_t granted = std::ranges::count_if(merged, [](auto& f) { return f.get().granted; });
    for (int i = 0; i < 100; ++i) granted += own.try_acquire() ? 1 : 0;
    return granted;
  };
  for (int round = 0; round < 3; ++round) {
    std::vector<std::future<std::int64_t>> crowd;
    for (const Client& client : clients)
      crowd.push_back(in_background([&] { return ask(client); }));
    std::int64_t granted = 0;
    for (auto& member : crowd) granted += member.get();
    EXPECT_EQ(granted, rate);

    // Lets the interval pass. Permits come back only by their records, so none may be missing.
    server.command({"HSET", "limiter", "interval", "1"}).check();
    EXPECT_TRUE(eventually([&] { return limiter.available_permits() == rate; }));
    server.command({"HSET", "limiter", "interval", "3600000"}).check();
  }
}

class WrongClock : public Limiters, public ::testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(, WrongClock, ::testing::Values(-30, 30),
                         [](const auto& skew) { return skew.param < 0 ? "behind" : "ahead"; });

TEST_P(WrongClock, R3_ChangesNoRateLeaseOrWait) {
  const Client client = connect();
  const RRateLimiter limiter(client, "limiter");
  limiter.set_rate(RateType::overall, 2, 25s);
  ASSERT_TRUE(limiter.try_acquire());

  const microseconds before = server_time();
  testing::Process skewed = launch("skewed_clock", {std::to_string(GetParam())});
  const microseconds its_time(std::stoll(skewed.read_line(ample).value()));
  const std::chrono::seconds skew(GetParam());
  EXPECT_TRUE(before + skew <= its_time && its_time <= server_time() + skew);
  EXPECT_EQ(skewed.read_line(ample), "permits granted: 1");
  EXPECT_EQ(skewed.read_line(ample), "waited in full: 1");
  EXPECT_EQ(skewed.read_line(ample), "held: 1");
  EXPECT_EQ(skewed.read_line(ample), "held after a suspension: 0");
  EXPECT_EQ(skewed.read_line(ample), "a new hold: 1");

  // All three last 25 s from some time since `before`.
  const std::int64_t wait = limiter.try_acquire(2).retry_after.count();
  for (const std::int64_t left : {wait, time_to_live("lock"), time_to_live("map")}) {
    EXPECT_LE(left, 25'001);
    EXPECT_GE(std::chrono::milliseconds(left) + (server_time() - before), 24'999ms);
  }
  skewed.close_input();
  EXPECT_EQ(skewed.wait(ample), 0);
}

using IdleLimiter = AnyPathTest;
REDGRID_ON_EACH_PATH(IdleLimiter);

TEST_P(IdleLimiter, R4_AcquiringLeavesEveryKeyAnExpiry) {
  const Client client = connect();
  std::vector<RRateLimiter> limiters;
  for (const RateType type : {RateType::overall, RateType::per_client}) {
    const auto name = [&] { return std::to_string(limiters.size()); };
    limiters.emplace_back(client, name(), Rate(2, 1h, type));
    limiters.emplace_back(client, name()).set_rate(type, 2, 1h, Ttl{2h});
    limiters.emplace_back(client, name()).set_rate(type, 2, 1h);
    limiters.back().expire(Ttl{2h});
  }
  for (const bool granted : {true, true, false}) {
    for (const auto& limiter : limiters) EXPECT_EQ(run(client, limiter, try_one).granted, granted);
    const Strings stored = keys("*");
    EXPECT_EQ(stored.size(), 3 * limiters.size());
    for (const std::string& key : stored) EXPECT_GT(time_to_live(key), 0) << key;
  }
}

TEST_F(Limiters, R4_AllKeysOfIdleLimitersExpire) {
  const std::vector<Client> clients{connect(), connect()};
  for (int user = 0; user < 20; ++user) {
    const Rate rate(5, 10ms, user % 2 == 0 ? RateType::overall : RateType::per_client);
    for (const Client& client : clients) {
      EXPECT_TRUE(RRateLimiter(client, std::to_string(user), rate).try_acquire());
    }
  }
  EXPECT_TRUE(vanishes("*"));
}

}  // namespace
}  // namespace redgrid::test
