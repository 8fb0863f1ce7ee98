#include <array>
#include <atomic>
#include <cstdint>

#include <redgrid/locks/rate_limiter.hpp>

#include "objects/fixture.hpp"

namespace redgrid::test {
namespace {

constexpr RateType overall = RateType::overall;

struct Limiter : Fixture {
  RRateLimiter limiter{client, "api"};
  const std::string value_key = '{' + key("api") + "}:value";
  const std::string log_key = '{' + key("api") + "}:permits";

  [[nodiscard]] Strings settings() const {
    return texts(client.command("HMGET", key("api"), "rate", "interval", "type", "keepAliveTime"));
  }

  [[nodiscard]] std::int64_t server_time() const {
    const Strings time = texts(client.command("TIME"));
    return std::stoll(time[0]) * 1000 + std::stoll(time[1]) / 1000;
  }

  /// Records a grant as Java does.
  void grant_in_java(char id, char permits, std::chrono::milliseconds ago) const {
    const std::string entry = '\x10' + std::string(16, id) + permits + std::string(3, '\0');
    client.command("ZADD", log_key, server_time() - ago.count(), entry);
  }
};

TEST_F(Limiter, IsSettingsACountAndALogOfGrants) {
  limiter.try_set_rate(overall, 10, 1h);
  EXPECT_EQ(settings(), (Strings{"10", "3600000", "0", "0"}));
  const std::int64_t before = server_time();
  EXPECT_TRUE(limiter.try_acquire(3));

  EXPECT_EQ(stored_keys(), (Strings{key("api"), log_key, value_key}));
  EXPECT_EQ(client.command("GET", value_key).text(), "7");
  const Strings grants = texts(client.command("ZRANGE", log_key, 0, -1, "WITHSCORES"));
  ASSERT_EQ(grants.size(), 2);
  const std::size_t id_size = static_cast<unsigned char>(grants[0][0]);
  EXPECT_EQ(grants[0].substr(1 + id_size), std::string("\3\0\0\0", 4));
  EXPECT_GE(std::stoll(grants[1]), before);
  EXPECT_LE(std::stoll(grants[1]), server_time() + 1);
}

TEST_F(Limiter, TakesBackOldGrantsAndSaysWhenEnoughWillReturn) {
  limiter.try_set_rate(overall, 10, 1h);
  grant_in_java('a', 4, 61min);
  grant_in_java('b', 2, 50min);
  grant_in_java('c', 4, 20min);
  client.command("SET", value_key, 0);

  const auto minutes_until = [&](int permits) {
    const RateDecision refusal = limiter.try_acquire(permits);
    EXPECT_FALSE(refusal);
    EXPECT_EQ(refusal.remaining, 4);
    return std::chrono::round<std::chrono::minutes>(refusal.retry_after).count();
  };
  EXPECT_EQ(minutes_until(6), 10);
  EXPECT_EQ(minutes_until(7), 40);
  EXPECT_EQ(limiter.available_permits(), 4);
}

TEST_F(Limiter, TakesBackALongLog) {
  limiter.try_set_rate(overall, 2'500, 1h);
  Strings words{"ZADD", log_key};
  for (int i = 1000; i < 3'500; ++i) {
    words.insert(words.end(), {"1", '\4' + std::to_string(i) + std::string("\1\0\0\0", 4)});
  }
  client.command(words);
  client.command("SET", value_key, 0);
  EXPECT_TRUE(limiter.try_acquire(1'500));
  EXPECT_EQ(limiter.available_permits(), 1'000);
}

TEST_F(Limiter, RecoversFromTheLossOfASideKey) {
  limiter.try_set_rate(overall, 5, 1h);
  limiter.acquire(5);
  client.command("DEL", value_key);
  EXPECT_FALSE(limiter.try_acquire());
  client.command("DEL", log_key);
  EXPECT_TRUE(limiter.try_acquire(5));
}

TEST_F(Limiter, GrantsAllOrNothingInEveryView) {
  in_each_deferred_view(limiter, [](auto view, auto outcome) {
    EXPECT_EQ(outcome(view.get_config()), std::nullopt);
    EXPECT_TRUE(outcome(view.try_set_rate(overall, 5, 1h)));
    EXPECT_FALSE(outcome(view.try_set_rate(overall, 9, 1s)));
    EXPECT_EQ(outcome(view.get_config()), Rate(5, 1h));

    EXPECT_EQ(outcome(view.try_acquire(3)).remaining, 2);
    EXPECT_FALSE(outcome(view.try_acquire(3)));
    EXPECT_TRUE(outcome(view.try_acquire()));
    EXPECT_TRUE(outcome(view.try_acquire(0)));
    EXPECT_EQ(outcome(view.available_permits()), 1);

    outcome(view.set_rate(RateType::per_client, 7, 1min));
    EXPECT_EQ(outcome(view.get_config()), Rate(7, 1min, RateType::per_client));
    EXPECT_EQ(outcome(view.available_permits()), 7);
  });
}

TEST_F(Limiter, RequestsThatMergeAreDecidedOneByOne) {
  limiter.try_set_rate(overall, 10, 1h);
  Batch batch(client);
  std::vector<Future<RateDecision>> requests;
  for (const int permits : {4, 11, 7, 5, 2, 1, 1}) {
    requests.push_back(limiter.in(batch).try_acquire(permits));
  }
  EXPECT_FAILS(Errc::invalid_argument, batch.execute());

  std::string answers;
  for (auto& request : requests) {
    const Result<RateDecision> answer = request.result();
    answers +=
        !answer ? "error" : (answer->granted ? "yes" : "no") + std::to_string(answer->remaining);
    answers += ' ';
  }
  EXPECT_EQ(answers, "yes6 error no6 yes1 no1 yes0 no0 ");
}

TEST_F(Limiter, ManyCallersShareExactlyTheRate) {
  limiter.try_set_rate(overall, 250, 1h);
  const std::array limiters{limiter, RRateLimiter(connect(), "api")};
  std::atomic<int> granted = 0;
  in_parallel(8, [&](std::size_t index) {
    for (int i = 0; i < 50; ++i) granted += limiters.at(index % 2).try_acquire() ? 1 : 0;
  });
  EXPECT_EQ(granted, 250);
}

TEST_F(Limiter, APerClientRateGivesEachClientItsOwnKeys) {
  limiter.try_set_rate(RateType::per_client, 2, 1h);
  EXPECT_EQ(settings().at(2), "1");
  EXPECT_TRUE(limiter.try_acquire(2));
  EXPECT_FALSE(limiter.try_acquire());
  EXPECT_EQ(stored_keys(),
            (Strings{key("api"), log_key + ':' + client.id(), value_key + ':' + client.id()}));
  EXPECT_TRUE(RRateLimiter(connect(), "api").try_acquire(2));
}

TEST_F(Limiter, ANewPerClientRateReachesOtherClients) {
  limiter.try_set_rate(RateType::per_client, 2, 1h);
  const RRateLimiter other(connect(), "api");
  EXPECT_TRUE(other.try_acquire(2));
  limiter.set_rate(RateType::per_client, 5, 1h);
  EXPECT_EQ(other.available_permits(), 3);
  limiter.set_rate(RateType::per_client, 3, 1h);
  EXPECT_EQ(other.available_permits(), 1);
}

TEST_F(Limiter, WaitsForPermitsToReturn) {
  limiter.try_set_rate(overall, 2, 30ms);
  const auto four_windows = time_of([&] {
    limiter.acquire(2);
    EXPECT_TRUE(limiter.try_acquire(2, patience));
    limiter.async().acquire(2).get();
    EXPECT_TRUE(limiter.async().try_acquire(patience).get());
  });
  EXPECT_GE(four_windows, 90ms);
}

TEST_F(Limiter, AWaitEndsIfItIsHopelessOrStopped) {
  limiter.try_set_rate(overall, 1, 2h);
  limiter.acquire();
  auto hopeless = limiter.async().try_acquire(1h);
  ASSERT_TRUE(ends(hopeless));
  EXPECT_GT(hopeless.get().retry_after, 1h);
  EXPECT_FAILS(Errc::cancelled, limiter.acquire(StopSoon().token()));
  EXPECT_FAILS(Errc::cancelled, limiter.try_acquire(3h, StopSoon().token()));
}

TEST_F(Limiter, AWaiterNoticesANewRate) {
  config.recheck_interval = 10ms;
  const RRateLimiter eager(connect(), "api", Rate{1, 1h});
  eager.acquire();
  auto wait = eager.async().acquire();
  EXPECT_TRUE(keeps_waiting(wait));
  limiter.set_rate(overall, 2, 1h);
  EXPECT_TRUE(ends(wait));
}

TEST_F(Limiter, SetsItselfUpUnlessARateIsStored) {
  const RRateLimiter own(client, "api", Rate{3, 1min});
  EXPECT_EQ(own.async().try_acquire().get().remaining, 2);
  EXPECT_EQ(limiter.get_config(), Rate(3, 1min));
  EXPECT_TRUE(own.del());
  EXPECT_EQ(own.available_permits(), 3);

  limiter.set_rate(overall, 50, 1h);
  EXPECT_EQ(own.available_permits(), 50);
  EXPECT_EQ(limiter.remain_time_to_live(), std::nullopt);
}

TEST_F(Limiter, AKeepAliveCoversEveryKeyAndStartsAgainWithEachUse) {
  limiter.try_set_rate(overall, 5, 1min, Ttl{1h});
  EXPECT_EQ(settings().at(3), "3600000");
  client.command("PEXPIRE", key("api"), 60'000);
  limiter.acquire();
  for (const auto& stored : {key("api"), value_key, log_key}) EXPECT_GT(pttl(stored), 3'000'000);
}

TEST_F(Limiter, CommonMethodsCoverItsSideKeys) {
  const RRateLimiter tagged(client, "{t}old");
  tagged.try_set_rate(overall, 5, 1h);
  tagged.acquire(2);
  tagged.rename("{t}new");
  const Strings moved{key("{t}new"), key("{t}new:permits"), key("{t}new:value")};
  EXPECT_EQ(stored_keys(), moved);

  const RRateLimiter renamed(client, "{t}new");
  EXPECT_EQ(renamed.available_permits(), 3);
  EXPECT_TRUE(renamed.expire(Ttl{1h}));
  for (const std::string& stored : moved) EXPECT_GT(pttl(stored), 0) << stored;
  EXPECT_TRUE(renamed.clear_expire());
  for (const std::string& stored : moved) EXPECT_EQ(pttl(stored), -1) << stored;

  tagged.try_set_rate(overall, 9, 1h);
  tagged.rename("{t}new");
  EXPECT_EQ(renamed.available_permits(), 9) << "the replaced limiter's log went with it";
  EXPECT_TRUE(renamed.del());
  EXPECT_EQ(stored_keys(), Strings());
}

TEST_F(Limiter, CountsHugeRatesExactly) {
  constexpr std::int64_t rate = std::int64_t{1} << 53U;
  constexpr std::int64_t most = UINT32_MAX;
  limiter.try_set_rate(overall, rate, Duration::forever(), Ttl{Duration::forever()});
  Batch batch(client);
  for (int i = 0; i < 3; ++i) static_cast<void>(limiter.in(batch).try_acquire(most));
  batch.execute();
  EXPECT_EQ(limiter.available_permits(), rate - 3 * most);
  client.command("DEL", value_key);
  EXPECT_EQ(limiter.available_permits(), rate - 3 * most) << "by the log alone";
}

TEST_F(Limiter, RefusesBadArgumentsAtTheCall) {
  const auto async = limiter.async();
  EXPECT_FAILS(Errc::invalid_argument, async.try_set_rate(overall, 0, 1s));
  EXPECT_FAILS(Errc::invalid_argument, async.try_set_rate(overall, INT64_MAX, 1s));
  EXPECT_FAILS(Errc::invalid_argument, async.set_rate(overall, 1, 0s));
  EXPECT_FAILS(Errc::invalid_argument, async.set_rate(overall, 1, 2s, Ttl{1s}));
  EXPECT_FAILS(Errc::invalid_argument, async.try_acquire(-1));
  EXPECT_FAILS(Errc::invalid_argument, async.try_acquire(INT64_MAX, 1s));
  EXPECT_FAILS(Errc::invalid_argument, async.acquire(-1));
  EXPECT_FAILS(Errc::invalid_argument, RRateLimiter(client, "api", Rate{0, 1s}).async().acquire());
  EXPECT_EQ(stored_keys(), Strings());
}

TEST_F(Limiter, SaysWhyItCanNeverGrant) {
  EXPECT_FAILS(Errc::not_configured, limiter.try_acquire());
  EXPECT_FAILS(Errc::not_configured, limiter.acquire());
  EXPECT_FAILS(Errc::not_configured, limiter.available_permits());
  limiter.try_set_rate(overall, 2, 1s);
  EXPECT_FAILS(Errc::invalid_argument, limiter.acquire(3));

  occupy("set");
  EXPECT_FAILS(Errc::wrong_type, RRateLimiter(client, "set", Rate{1, 1s}).acquire());
  EXPECT_FAILS(Errc::wrong_type, RRateLimiter(client, "set").set_rate(overall, 1, 1s));
}

}  // namespace
}  // namespace redgrid::test
