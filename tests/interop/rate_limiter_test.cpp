#include <chrono>
#include <string>
#include <vector>

#include <redgrid/locks/rate_limiter.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using std::chrono::steady_clock;

const Json overall = java::constant("OVERALL");

class JavaLimiter : public InteropTest {
 protected:
  [[nodiscard]] Json java_config() const {
    const java::Object stored = theirs.get("getConfig");
    return {stored.call("getRateType"), stored.call("getRate"), stored.call("getRateInterval")};
  }

  RRateLimiter ours{client, "limiter"};
  java::Object theirs = redisson.get("getRateLimiter", "limiter");
};

TEST_F(JavaLimiter, EachReadsAndReplacesTheOthersRate) {
  EXPECT_TRUE(ours.try_set_rate(RateType::overall, 10, 1min));
  EXPECT_FALSE(theirs.call<bool>("trySetRate", overall, 99, 1s));
  EXPECT_EQ(java_config(), Json({"OVERALL", 10, 60'000}));
  EXPECT_TRUE(ours.try_acquire(10));

  theirs.call("setRate", overall, 20, 1h);
  EXPECT_FALSE(ours.try_set_rate(RateType::overall, 99, 1s));
  EXPECT_EQ(ours.get_config(), Rate(20, 1h));
  EXPECT_EQ(ours.available_permits(), 20);
  EXPECT_TRUE(theirs.call<bool>("tryAcquire", 20));

  ours.set_rate(RateType::overall, 5, 1h);
  EXPECT_EQ(theirs.call("availablePermits"), 5);
}

TEST_F(JavaLimiter, BothSpendOneBudget) {
  theirs.call("trySetRate", overall, 10, 1h);
  EXPECT_TRUE(theirs.call<bool>("tryAcquire", 3));
  EXPECT_EQ(ours.try_acquire(4).remaining, 3);
  EXPECT_FALSE(theirs.call<bool>("tryAcquire", 4));
  EXPECT_TRUE(theirs.call<bool>("tryAcquire", 3));
  const RateDecision refused = ours.try_acquire();
  EXPECT_FALSE(refused);
  EXPECT_GT(refused.retry_after, 55min);
  EXPECT_LE(refused.retry_after, 1h);
}

TEST_F(JavaLimiter, JavaWaitsForPermitsThatCppTookInOneMergedStep) {
  ours.set_rate(RateType::overall, 50, 400ms);
  Batch batch(client);
  std::vector<Future<RateDecision>> answers(50);
  for (auto& answer : answers) answer = ours.in(batch).try_acquire();
  const auto start = steady_clock::now();
  batch.execute();
  for (auto& answer : answers) EXPECT_TRUE(answer.get());

  woken(theirs.start("acquire", 50));
  EXPECT_GE(steady_clock::now() - start, 400ms);
}

TEST_F(JavaLimiter, CppWaitsForPermitsThatJavaTook) {
  theirs.call("trySetRate", overall, 50, 400ms);
  const auto start = steady_clock::now();
  EXPECT_TRUE(theirs.call<bool>("tryAcquire", 50));
  EXPECT_TRUE(ours.try_acquire(50, soon));
  EXPECT_GE(steady_clock::now() - start, 399ms);  // Java rounds the time of a grant down
}

TEST_F(JavaLimiter, JavaReleasesPartOfACppGrant) {
  ours.set_rate(RateType::overall, 10, 1h);
  EXPECT_TRUE(ours.try_acquire(10));
  theirs.call("release", 4);
  EXPECT_EQ(ours.available_permits(), 4);
  // Without the counter, the permits left are worked out from the log that Java has rewritten.
  EXPECT_EQ(client.command("DEL", '{' + key("limiter") + "}:value").integer(), 1);
  EXPECT_EQ(ours.available_permits(), 4);
}

TEST_F(JavaLimiter, PerClientRateFromCppGivesEachClientItsOwnBudget) {
  ours.set_rate(RateType::per_client, 3, 1h);
  EXPECT_EQ(java_config(), Json({"PER_CLIENT", 3, 3'600'000}));
  EXPECT_TRUE(ours.try_acquire(3));
  EXPECT_TRUE(theirs.call<bool>("tryAcquire", 3));
  EXPECT_FALSE(theirs.call<bool>("tryAcquire"));
  EXPECT_FALSE(ours.try_acquire());
}

TEST_F(JavaLimiter, PerClientRateFromJavaGivesEachClientItsOwnBudget) {
  theirs.call("trySetRate", java::constant("PER_CLIENT"), 3, 1h);
  EXPECT_EQ(ours.get_config(), Rate(3, 1h, RateType::per_client));
  EXPECT_TRUE(theirs.call<bool>("tryAcquire", 3));
  EXPECT_TRUE(ours.try_acquire(3));
  EXPECT_FALSE(ours.try_acquire());
  EXPECT_TRUE(RRateLimiter(connect(), "limiter").try_acquire(3));
}

TEST_F(JavaLimiter, JavaUsesALimiterThatSetItselfUp) {
  EXPECT_TRUE(RRateLimiter(client, "limiter", Rate{5, 1h}).try_acquire(2));
  EXPECT_EQ(java_config(), Json({"OVERALL", 5, 3'600'000}));
  EXPECT_FALSE(theirs.call<bool>("tryAcquire", 4));

  EXPECT_TRUE(ours.clear_expire());
  EXPECT_TRUE(theirs.call<bool>("tryAcquire", 3));
  EXPECT_GT(ours.remain_time_to_live(), 55min) << "Java renews the keep-alive";
}

TEST_F(JavaLimiter, LimiterThatSetsItselfUpKeepsJavasRateAndKeepAlive) {
  theirs.call("trySetRate", overall, 2, 1h, 2h);
  EXPECT_TRUE(ours.clear_expire());
  EXPECT_EQ(RRateLimiter(client, "limiter", Rate{100, 1s}).try_acquire().remaining, 1);
  EXPECT_GT(theirs.call<std::int64_t>("remainTimeToLive"), 110min / 1ms);
}

TEST_F(JavaLimiter, EachDeletesAllOfTheOthersKeys) {
  ours.set_rate(RateType::overall, 5, 1h);
  EXPECT_TRUE(ours.try_acquire());
  EXPECT_TRUE(theirs.call<bool>("delete"));
  EXPECT_EQ(stored_keys(), std::vector<std::string>());

  theirs.call("trySetRate", overall, 5, 1h);
  EXPECT_TRUE(theirs.call<bool>("tryAcquire"));
  EXPECT_TRUE(ours.del());
  EXPECT_EQ(stored_keys(), std::vector<std::string>());
}

}  // namespace
}  // namespace redgrid::test
