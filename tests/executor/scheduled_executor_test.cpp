#include <chrono>
#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "executor_test.hpp"

namespace redgrid::test {
namespace {

using Clock = std::chrono::system_clock;
constexpr Delay now{Duration()};

class Scheduler : public ExecutorTest {
 protected:
  Scheduler() {
    tasks.add(nap, [this](int milliseconds) {
      const Clock::time_point begin = Clock::now();
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
      spans.add({begin, Clock::now()});
    });
  }

  struct Span {
    Clock::time_point begin;
    Clock::time_point end;
  };
  const NamedTask<void(int)> nap{"nap"};
  Collector<Span> spans;
};

TEST_F(Scheduler, ASingleRunIsNeverEarly) {
  const Workers workers = hire();
  const Clock::time_point start = Clock::now();
  executor.schedule(nap(0), Delay{100ms}).get();
  executor.schedule(nap(0), start + 200ms).get();
  executor.schedule(nap(0), Clock::time_point::min()).get();
  EXPECT_GE(spans.items().at(0).begin, start + 100ms);
  EXPECT_GE(spans.items().at(1).begin, start + 200ms);

  auto distant = executor.schedule(nap(0), Clock::time_point::max());
  EXPECT_FAILS(Errc::timeout, executor.await_result(distant.id(), 20ms));
  EXPECT_TRUE(executor.cancel_task(distant.id()));
}

TEST_F(Scheduler, AFixedDelayCountsFromTheEndOfARun) {
  const Workers workers = hire(2);
  EXPECT_TRUE(executor.schedule_with_fixed_delay("poll", nap(30), now, 40ms));
  const auto seen = spans.first(3);
  EXPECT_GE(seen.at(1).begin, seen.at(0).end + 40ms);
  EXPECT_GE(seen.at(2).begin, seen.at(1).end + 40ms);
}

TEST_F(Scheduler, E3_ThreeNodesShareOneScheduleWhoseRunsOvershootWithoutOverlap) {
  std::vector<Workers> nodes;
  for (int node = 0; node < 3; ++node) {
    nodes.push_back(hire(2));
    EXPECT_EQ(RScheduledExecutorService(connect(), "jobs")
                  .schedule_at_fixed_rate("report", nap(50), now, 20ms),
              node == 0);
  }
  const auto seen = spans.first(5);
  ASSERT_GE(seen.size(), 5);
  for (std::size_t i = 1; i < seen.size(); ++i) EXPECT_GE(seen[i].begin, seen[i - 1].end);
  EXPECT_EQ(executor.schedule_ids(), std::vector<std::string>{"report"});
  EXPECT_EQ(executor.task_count(), 1);

  EXPECT_TRUE(executor.cancel_task("report"));
  nodes.clear();
  EXPECT_EQ(executor.task_count(), 0);
  EXPECT_TRUE(executor.schedule_ids().empty());
  EXPECT_FAILS(Errc::cancelled, executor.await_result("report"));
}

TEST_F(Scheduler, OneRunStandsForAllThatWereMissedAndTheBeatIsKept) {
  const Clock::time_point start = Clock::now();
  RScheduledExecutorService(connect(), "jobs").schedule_at_fixed_rate("tick", nap(0), now, 100ms);
  std::this_thread::sleep_for(420ms);
  const Workers workers = hire();
  const auto seen = spans.first(3);
  EXPECT_GE(seen.at(1).begin, start + 499ms);
  EXPECT_GE(seen.at(2).begin, start + 599ms);
}

TEST_F(Scheduler, CronFiresOnceForEachOfItsTimes) {
  const Workers one = hire(2);
  const Workers two = hire(2);
  const CronSchedule each_second("* * * * * ?", "Asia/Kathmandu");
  const auto second_of = [](Clock::time_point time) { return floor<std::chrono::seconds>(time); };
  const auto start = second_of(Clock::now());
  EXPECT_TRUE(executor.schedule("tick", nap(0), each_second));
  EXPECT_FALSE(executor.schedule("tick", nap(0), each_second));
  const auto seen = spans.first(2);
  EXPECT_GT(second_of(seen.at(0).begin), start);
  EXPECT_GT(second_of(seen.at(1).begin), second_of(seen.at(0).begin));
}

TEST_F(Scheduler, AFailedRunIsReportedAndTheScheduleGoesOn) {
  const Workers workers = hire();
  executor.schedule_at_fixed_rate("lost", NamedTask<void()>("fly")(), now, 1h);
  EXPECT_FAILS(Errc::remote_error, executor.await_result("lost"));
  EXPECT_TRUE(executor.has_task("lost"));

  executor.schedule_at_fixed_rate("print", flaky(4), now, 20ms);
  EXPECT_TRUE(has_run(6));
  EXPECT_GE(executor.await_result<int>("print"), 5);
  EXPECT_TRUE(executor.dead_letter_ids().empty());
}

TEST_F(Scheduler, AnotherDefinitionReplacesAScheduleAfterTheRunUnderWay) {
  const Workers workers = hire(2);
  EXPECT_TRUE(executor.schedule_at_fixed_rate("job", add(0, 0), Delay{1h}, 1h));
  EXPECT_TRUE(executor.schedule_at_fixed_rate("job", gated(), now, 1h));
  ASSERT_TRUE(has_run(1));
  EXPECT_TRUE(executor.schedule_at_fixed_rate("job", nap(0), now, 1h));
  std::this_thread::sleep_for(30ms);
  EXPECT_TRUE(spans.items().empty());
  open = true;
  EXPECT_EQ(spans.first(1).size(), 1);
  EXPECT_EQ(stopped, 0);
}

TEST_F(Scheduler, BadSchedulesAreRefused) {
  EXPECT_FAILS(Errc::invalid_argument, executor.schedule_at_fixed_rate("x", nap(0), now, 0s));
  EXPECT_FAILS(Errc::invalid_argument, executor.schedule_with_fixed_delay("", nap(0), now, 1s));
  EXPECT_FAILS(Errc::invalid_argument,
               executor.schedule("x", nap(0), CronSchedule("0 0 0 1 1 ? 1999")));
  EXPECT_TRUE(stored_keys().empty());

  executor.execute(nap(0), {.id = "single"});
  executor.schedule_at_fixed_rate("periodic", nap(0), now, 1s);
  EXPECT_FAILS(Errc::conflict, executor.schedule_at_fixed_rate("single", nap(0), now, 1s));
  EXPECT_FAILS(Errc::conflict, executor.execute(nap(0), {.id = "periodic"}));
}

}  // namespace
}  // namespace redgrid::test
