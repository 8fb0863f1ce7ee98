#include <chrono>
#include <cstddef>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <redgrid/queues/reliable_queue.hpp>

#include "executor_test.hpp"

namespace {

struct Repeat {
  static constexpr std::string_view task_name = "repeat";
  std::size_t count;
  std::string operator()() const { return std::string(count, '\0'); }
};

}  // namespace

template <>
struct redgrid::CodecTraits<Repeat> {
  static std::string encode(const Repeat& task, Codec) { return std::to_string(task.count); }
  static Repeat decode(std::string_view bytes, Codec) { return {std::stoul(std::string(bytes))}; }
};

namespace redgrid::test {
namespace {

using Executor = ExecutorTest;
using Ids = std::vector<std::string>;

TEST_F(Executor, RunsNamedTasksAndTaskTypesInEveryView) {
  tasks.add<Repeat>();
  EXPECT_FAILS(Errc::invalid_argument, &tasks.add<Repeat>());
  const Workers workers = hire(2);
  EXPECT_EQ(executor.submit(add(1, 2)).get(), 3);
  EXPECT_EQ(executor.invoke(add(3, 4)), 7);
  EXPECT_EQ(executor.async().submit(add(5, 6)).get().get(), 11);
  EXPECT_EQ(executor.invoke(Repeat{0}), "");
  EXPECT_TRUE(executor.invoke(Repeat{1'000'000}) == std::string(1'000'000, '\0'));

  const Client batcher = connect();
  Batch batch(batcher);
  auto later = RExecutorService(batcher, "jobs").in(batch).submit(add(7, 8));
  batch.execute();
  EXPECT_EQ(later.get().get(), 15);
  EXPECT_EQ(executor.task_count(), 0);
  EXPECT_TRUE(errors.items().empty());
}

TEST_F(Executor, EachOfManyCallersGetsItsOwnResult) {
  const Workers workers = hire(4, 200, {.codec = Codec::kryo});
  const RExecutorService one(attentive(), "jobs", {.codec = Codec::kryo});
  const RExecutorService two(attentive(), "jobs", {.codec = Codec::kryo});
  std::vector<Future<int>> results;
  results.reserve(2000);
  for (int i = 0; i < 2000; ++i)
    results.push_back((i % 3 == 0 ? one : two).async().invoke(add(i, 1)));
  int expected = 0;
  for (Future<int>& result : results) ASSERT_EQ(result.get(), ++expected);
}

TEST_F(Executor, AnyClientAwaitsATaskByItsId) {
  const std::string id = RExecutorService(connect(), "jobs").execute(add(1, 2));
  EXPECT_TRUE(executor.has_task(id));
  EXPECT_FAILS(Errc::timeout, executor.await_result<int>(id, 0s));
  EXPECT_FAILS(Errc::timeout, executor.await_result<int>(id, 30ms));
  auto early = executor.async().await_result<int>(id);
  auto impatient = executor.async().await_result<int>(id);
  impatient.cancel();
  EXPECT_FAILS(Errc::cancelled, impatient.get());

  const Workers workers = hire();
  EXPECT_EQ(early.get(), 3);
  EXPECT_EQ(executor.await_result<int>(id, 0s), 3);
  EXPECT_FALSE(executor.has_task(id));
  EXPECT_FAILS(Errc::invalid_argument, executor.await_result("no such id"));
}

TEST_F(Executor, AnIdOfYourOwnJoinsAnUnfinishedTaskAndIsFreeAfterwards) {
  const TaskOptions named{.id = std::string("an {odd} id:\0 %d", 16)};
  auto first = executor.submit(add(1, 1), named);
  const RExecutorService other(attentive(), "jobs");
  auto second = other.submit(add(2, 2), named);
  EXPECT_EQ(first.id(), named.id);
  const Workers workers = hire();
  EXPECT_EQ(first.get(), 2);
  EXPECT_EQ(second.get(), 2);
  for (int i = 0; i < 20; ++i) EXPECT_EQ(executor.invoke(add(i, 0), named), i);
}

TEST_F(Executor, HigherPrioritiesBeginFirst) {
  auto plain = executor.submit(flaky(0));
  auto urgent = executor.submit(flaky(0), {.priority = 1});
  const Workers workers = hire();
  EXPECT_EQ(urgent.get(), 1);
  EXPECT_EQ(plain.get(), 2);
}

TEST_F(Executor, AFailingTaskIsRetriedWithBackOff) {
  const Workers workers = executor.register_workers(tasks, {.retry_delay = {100ms, 1s}});
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(executor.invoke(flaky(2)), 3);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 100ms);
  EXPECT_TRUE(log.gets("out of paper"));
}

TEST_F(Executor, ATaskThatKeepsFailingBecomesADeadLetter) {
  const Workers workers = hire();
  auto task = executor.submit(flaky(4));
  EXPECT_TRUE(mentions(message_of([&] { return task.get(); }), R"("flaky" threw "out of paper")"));
  EXPECT_FAILS(Errc::remote_error, executor.await_result(task.id()));
  EXPECT_EQ(runs, 3);
  EXPECT_EQ(errors.first(3).size(), 3);
  EXPECT_EQ(executor.dead_letter_ids(), Ids{task.id()});
  EXPECT_EQ(executor.dead_letter_ids(0), Ids{});

  EXPECT_TRUE(executor.retry_dead_letter(task.id()));
  EXPECT_EQ(executor.await_result<int>(task.id()), 5);
  EXPECT_FALSE(executor.retry_dead_letter(task.id()));
  EXPECT_EQ(executor.dead_letter_ids(), Ids{});
}

TEST_F(Executor, WhatCannotRunFailsAtOnceAndBlocksNothing) {
  const std::string junk = RReliableQueue<std::string>(client, "jobs").add("1 x 600000 3 99:junk");
  const Workers workers = hire();
  EXPECT_FAILS(Errc::decode_failed, executor.await_result(junk));
  EXPECT_TRUE(mentions(message_of([&] { executor.invoke(NamedTask<void()>("fly")()); }),
                       R"(no task called "fly")"));
  EXPECT_FAILS(Errc::decode_failed, executor.invoke(NamedTask<int(int)>("add")(1)));
  EXPECT_FAILS(Errc::decode_failed, executor.invoke(NamedTask<int(std::string)>("flaky")("x")));
  EXPECT_EQ(executor.invoke(add(1, 2)), 3);
  EXPECT_EQ(errors.first(4).size(), 4);

  EXPECT_TRUE(executor.remove_dead_letter(junk));
  EXPECT_FALSE(executor.remove_dead_letter(junk));
  EXPECT_EQ(executor.dead_letter_ids().size(), 3);
  EXPECT_TRUE(executor.del());
  EXPECT_EQ(executor.dead_letter_ids(), Ids{});
}

TEST_F(Executor, ACancelledTaskNeverBegins) {
  auto by_id = executor.submit(flaky(0));
  EXPECT_TRUE(RExecutorService(client, "jobs").cancel_task(by_id.id()));
  EXPECT_FAILS(Errc::cancelled, by_id.get());
  EXPECT_FALSE(executor.cancel_task(by_id.id()));

  auto by_future = executor.submit(flaky(0));
  by_future.cancel();
  EXPECT_FAILS(Errc::cancelled, executor.await_result(by_future.id()));

  std::stop_source stop;
  auto by_token = executor.async().invoke(flaky(0), {}, stop.get_token());
  ASSERT_TRUE(eventually([&] { return executor.task_count() == 1; }));
  stop.request_stop();
  EXPECT_FAILS(Errc::cancelled, by_token.get());
  EXPECT_TRUE(eventually([&] { return executor.task_count() == 0; }));

  static_cast<void>(executor.submit(flaky(0)));  // dropped, which cancels nothing
  const Workers workers = hire();
  EXPECT_EQ(executor.invoke(flaky(0)), 2);
}

TEST_F(Executor, CancellingStopsARunningTask) {
  const Workers workers = hire();
  auto task = executor.submit(gated());
  ASSERT_TRUE(has_run(1));
  EXPECT_TRUE(executor.cancel_task(task.id()));
  EXPECT_FAILS(Errc::cancelled, task.get());
  EXPECT_EQ(executor.invoke(add(1, 2)), 3);
  EXPECT_EQ(stopped, 1);
  EXPECT_FAILS(Errc::cancelled, executor.await_result(task.id()));
}

TEST_F(Executor, ResultsExpire) {
  EXPECT_FAILS(Errc::invalid_argument, RExecutorService(client, "jobs", {.result_ttl = Ttl{0s}}));
  Workers workers = hire();
  auto task = RExecutorService(client, "jobs", {.result_ttl = Ttl{200ms}}).submit(add(1, 2));
  EXPECT_TRUE(eventually([&] {
    return errc_of([&] { executor.await_result(task.id()); }) == Errc::invalid_argument;
  }));
  workers.shutdown();
  EXPECT_TRUE(eventually([&] { return stored_keys().empty(); }));
}

TEST_F(Executor, ShuttingWorkersDownFinishesWhatHasBegunAndGivesBackTheRest) {
  auto begun = executor.submit(gated());
  auto ahead = executor.submit(add(1, 2));
  Workers workers = hire(1, 5);
  ASSERT_TRUE(has_run(1));
  std::jthread closer([&] { workers.shutdown(); });
  const RReliableQueue<std::string> queue(client, "jobs");
  EXPECT_TRUE(eventually([&] { return queue.counts().ready == 1; }));
  open = true;
  closer.join();
  begun.get();
  EXPECT_FALSE(workers);
  EXPECT_EQ(stopped, 0);
  EXPECT_TRUE(executor.has_task(ahead.id()));
}

TEST_F(Executor, ATaskThatAShutdownStopsRunsAgainWithoutLosingAnAttempt) {
  auto task = RExecutorService(client, "jobs", {.max_attempts = 1}).submit(gated());
  Workers workers = hire();
  ASSERT_TRUE(has_run(1));
  workers.shutdown(10ms);
  EXPECT_EQ(stopped, 1);
  open = true;
  workers = hire();
  task.get();
  EXPECT_EQ(runs, 2);
}

TEST_F(Executor, ShuttingItDownRefusesNewTasksAndDrainsTheOld) {
  auto old = executor.submit(add(1, 2));
  executor.schedule_at_fixed_rate("hourly", add(0, 0), Delay{1h}, 1h);
  EXPECT_FALSE(executor.is_shutdown());
  executor.shutdown();
  EXPECT_TRUE(executor.is_shutdown());
  EXPECT_FAILS(Errc::shut_down, executor.submit(add(1, 2)));
  EXPECT_FAILS(Errc::shut_down, executor.invoke(add(1, 2), {.id = "x"}));
  static_cast<void>(executor.async().execute(add(1, 2)));
  EXPECT_TRUE(log.gets("the executor has been shut down"));
  EXPECT_FALSE(executor.await_termination(10ms));

  const Workers workers = hire();
  EXPECT_TRUE(executor.await_termination(20s));
  EXPECT_EQ(old.get(), 3);
  executor.del();
  EXPECT_EQ(executor.invoke(add(2, 2)), 4);
}

TEST_F(Executor, AClientThatShutsDownEndsItsWaitsButNotTheirTasks) {
  Client leaving = connect();
  const RExecutorService theirs(leaving, "jobs");
  auto task = theirs.submit(add(1, 2));
  leaving.shutdown();
  EXPECT_FAILS(Errc::shut_down, task.get());
  EXPECT_FAILS(Errc::shut_down, theirs.submit(add(1, 2)));
  EXPECT_FAILS(Errc::shut_down, theirs.register_workers(tasks));
  const Workers workers = hire();
  EXPECT_EQ(executor.await_result<int>(task.id()), 3);
}

}  // namespace
}  // namespace redgrid::test
