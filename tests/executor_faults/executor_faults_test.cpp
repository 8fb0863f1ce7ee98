#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <redgrid/services/scheduled_executor_service.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "support/failures.hpp"
#include "support/object_test.hpp"

namespace redgrid::test {
namespace {

using testing::Process;
using Clock = std::chrono::steady_clock;

constexpr auto ample = 30s;

class ExecutorFaults : public ::testing::Test {
 protected:
  ExecutorFaults() {
    tasks.add(hang, [this](const std::stop_token& stop) {
      ++runs;
      while (!open && !stop.stop_requested()) std::this_thread::sleep_for(1ms);
    });
    tasks.add(note, [this](int number) {
      ++runs;
      return -number;
    });
  }

  [[nodiscard]] Client connect(const std::string& url, Duration recheck = 1h) const {
    Config config = Config::from_url(url);
    config.log_sink = log.sink();
    config.recheck_interval = recheck;
    return Client(config);
  }

  void kill_a_worker_in_mid_task() const {
    Process worker({TASK_WORKER, server.url(), "500"}, {.piped = true});
    ASSERT_EQ(worker.read_line(ample), "hanging");
  }

  const NamedTask<void()> hang{"hang"};
  const NamedTask<int(int)> note{"note"};
  TaskRegistry tasks;
  std::atomic<int> runs = 0;
  std::atomic<bool> open = false;

  testing::RedisServer server;
  testing::Proxy proxy{server.port()};
  CapturedLog log;
  const RScheduledExecutorService executor{connect(server.url()), "jobs"};
};

TEST_F(ExecutorFaults, E1_ADeadWorkersTaskRunsElsewhereThoughItsSubmitterIsGone) {
  const std::string id = RExecutorService(connect(server.url()), "jobs").execute(hang());
  kill_a_worker_in_mid_task();
  open = true;
  const Workers survivor = executor.register_workers(tasks);
  executor.await_result(id, ample);
  EXPECT_EQ(runs, 1);
}

TEST_F(ExecutorFaults, ATaskThatKillsItsWorkersEndsAsADeadLetterButAScheduleGoesOn) {
  const RScheduledExecutorService once(connect(server.url()), "jobs", {.max_attempts = 1});
  auto task = once.submit(hang());
  kill_a_worker_in_mid_task();
  kill_a_worker_in_mid_task();  // in its extra attempt
  Workers survivor = executor.register_workers(tasks);
  EXPECT_TRUE(mentions(message_of([&] { task.get(); }), "loss of its worker"));
  EXPECT_EQ(executor.dead_letter_ids(), std::vector{task.id()});
  EXPECT_EQ(runs, 0);
  survivor.shutdown();

  once.schedule_at_fixed_rate("periodic", hang(), Delay{0s}, 10ms);
  kill_a_worker_in_mid_task();
  open = true;
  survivor = executor.register_workers(tasks);
  EXPECT_TRUE(eventually([&] { return runs >= 2; }, ample));
}

TEST_F(ExecutorFaults, TasksBesideOneThatKillsItsWorkersDoNotBecomeDeadLetters) {
  const RExecutorService once(connect(server.url()), "jobs", {.max_attempts = 1});
  const std::string killer = once.execute(hang());
  // More than the worker has threads, so that some never begin.
  for (int i = 0; i < 9; ++i) once.execute(hang());
  kill_a_worker_in_mid_task();
  kill_a_worker_in_mid_task();
  open = true;
  const Workers survivor = executor.register_workers(tasks, {.concurrency = 2, .prefetch = 5});
  ASSERT_TRUE(eventually([&] { return executor.task_count() == 0; }, ample));
  EXPECT_EQ(executor.dead_letter_ids(), std::vector{killer});
  EXPECT_EQ(runs, 9);
}

TEST_F(ExecutorFaults, ATaskWhoseCancellationAFailoverUndidBlocksNothing) {
  auto task = executor.submit(hang());
  const Workers workers = executor.register_workers(tasks);
  ASSERT_TRUE(eventually([&] { return runs == 1; }));
  // The worker hears of a cancellation, yet the task is still stored. Its tag is the sixth word.
  std::istringstream record(server.command({"HGET", "jobs", task.id()}).text());
  std::string tag;
  for (int i = 0; i < 6; ++i) record >> tag;
  ASSERT_TRUE(eventually([&] {
    for (const char* verb : {"PUBLISH", "SPUBLISH"}) {
      server.command({verb, "{jobs}:results:cancelled", tag});
    }
    return task.ready();
  }));
  EXPECT_FAILS(Errc::cancelled, task.get());
  EXPECT_EQ(executor.invoke(note(2)), -2);
}

TEST_F(ExecutorFaults, E2_AHealthyTaskThatOutlastsItsLeaseRunsOnce) {
  const RExecutorService brief(connect(server.url()), "jobs", {.lease = Lease{1500ms}});
  const Workers workers = brief.register_workers(tasks, {.concurrency = 2});
  auto task = executor.submit(hang());
  ASSERT_TRUE(eventually([&] { return runs == 1; }));
  std::this_thread::sleep_for(2500ms);
  open = true;
  task.get();
  EXPECT_EQ(runs, 1);
}

TEST_F(ExecutorFaults, ACancellationReachesRunningTasksAndThoseReceivedAhead) {
  auto running = executor.submit(hang());
  auto ahead = executor.submit(note(1));
  const Workers workers = RExecutorService(connect(server.url()), "jobs", {.lease = Lease{1h}})
                              .register_workers(tasks, {.prefetch = 5});
  const auto listeners = [&](const char* query) {
    const auto reply = server.command({"PUBSUB", query, "{jobs}:results:cancelled"});
    return reply.is_error() ? 0 : reply[1].integer();
  };
  ASSERT_TRUE(
      eventually([&] { return runs == 1 && listeners("NUMSUB") + listeners("SHARDNUMSUB") == 1; }));
  EXPECT_TRUE(executor.cancel_task(ahead.id()));
  EXPECT_TRUE(executor.cancel_task(running.id()));
  EXPECT_EQ(executor.invoke(note(2)), -2);
  EXPECT_EQ(runs, 2);
}

TEST_F(ExecutorFaults, LostRepliesNeitherRepeatATaskNorLoseItsResult) {
  const RExecutorService distant(connect(proxy.url()), "jobs");
  const testing::Fault submission = proxy.drop_reply("4:note");
  auto task = distant.submit(note(1));
  EXPECT_TRUE(submission.triggered());
  EXPECT_EQ(executor.task_count(), 1);

  const testing::Fault outcome = proxy.close_mid_request("v-1");
  const Workers workers = distant.register_workers(tasks);
  EXPECT_EQ(task.get(), -1);
  EXPECT_TRUE(outcome.triggered());
  EXPECT_EQ(runs, 1);
}

TEST_F(ExecutorFaults, AResultThatComesWhileItsWaiterIsAwayIsFound) {
  const RExecutorService distant(connect(proxy.url()), "jobs");
  auto task = distant.submit(note(1));
  proxy.refuse_connections();
  proxy.close_connections();
  const Workers workers = executor.register_workers(tasks);
  EXPECT_EQ(executor.await_result<int>(task.id()), -1);
  proxy.heal();
  EXPECT_EQ(task.get(), -1);
}

TEST_F(ExecutorFaults, WaitersLookForThemselvesWhenNoMessageComes) {
  const RExecutorService patient(connect(server.url(), 20ms), "jobs");
  const Workers workers = patient.register_workers(tasks);
  server.command({"ACL", "SETUSER", "default", "-publish"});
  server.command({"ACL", "SETUSER", "default", "-spublish"});
  for (int i = 0; i < 3; ++i) EXPECT_EQ(patient.invoke(note(i)), -i);
}

TEST_F(ExecutorFaults, ExpiredResultsGoWhileTheExecutorIsBusy) {
  const Workers workers = executor.register_workers(tasks);
  executor.invoke(note(0), {.id = "kept"});
  const RExecutorService brief(connect(server.url()), "jobs", {.result_ttl = Ttl{1ms}});
  for (int i = 0; i < 10; ++i) brief.execute(note(i), {.id = i == 0 ? "reused" : ""});
  ASSERT_TRUE(eventually([&] { return executor.task_count() == 0; }));
  std::this_thread::sleep_for(5ms);
  for (int i = 0; i < 10; ++i) executor.invoke(note(i), {.id = "reused"});
  EXPECT_EQ(server.command({"HLEN", "{jobs}:results"}).integer(), 2);
}

/// Worker processes, and what each of them ran until when.
class Fleet {
 public:
  explicit Fleet(const testing::RedisServer& server) : server_(server) {
    for (std::size_t life = 0; life < 3; ++life) alive_.emplace_back(life, launch());
  }

  void restart(std::size_t which) {
    auto& [life, process] = alive_.at(which);
    process.kill();
    deaths_.at(life) = Clock::now();
    life = deaths_.size();
    process = launch();
  }

  /// For each task: when each of its runs began and when that run's worker died, in order.
  [[nodiscard]] auto runs(std::size_t count) const {
    std::vector<std::vector<std::pair<Clock::time_point, Clock::time_point>>> all(count);
    for (std::size_t life = 0; life < deaths_.size(); ++life) {
      std::ifstream file(journal(life), std::ios::binary);
      std::array<std::int64_t, 2> entry{};
      while (file.read(reinterpret_cast<char*>(entry.data()), sizeof entry)) {
        all.at(static_cast<std::size_t>(entry[0]))
            .emplace_back(Clock::duration(entry[1]), deaths_[life]);
      }
    }
    for (auto& task : all) std::ranges::sort(task);
    return all;
  }

 private:
  /// In the server's folder, which goes with it.
  [[nodiscard]] std::filesystem::path journal(std::size_t life) const {
    return server_.socket_path().replace_filename("journal-" + std::to_string(life));
  }

  Process launch() {
    deaths_.push_back(Clock::time_point::max());
    return Process({TASK_WORKER, server_.url(), "6000", journal(deaths_.size() - 1)},
                   {.piped = true});
  }

  const testing::RedisServer& server_;
  std::vector<Clock::time_point> deaths_;
  std::vector<std::pair<std::size_t, Process>> alive_;
};

TEST_F(ExecutorFaults, AHundredThousandTasksSurviveWorkersThatAreKilledAtRandom) {
  constexpr std::size_t count = 100'000;
  const auto jobs =
      RExecutorService(connect(server.url(), 1s), "jobs", {.max_attempts = 0}).with_timeout(ample);
  std::vector<TaskFuture<int>> results;
  while (results.size() < count) {
    std::vector<Future<TaskFuture<int>>> part;
    while (part.size() < 1000) {
      part.push_back(jobs.async().submit(note(static_cast<int>(results.size() + part.size()))));
    }
    for (auto& stored : part) results.push_back(stored.get());
  }

  Fleet fleet(server);
  std::mt19937 random(7);
  for (std::size_t left = count - 1000; left > 10'000; left -= 1000 + random() % 7000) {
    ASSERT_TRUE(eventually([&] { return jobs.task_count() <= left; }, 120s));
    fleet.restart(random() % 3);
  }
  ASSERT_TRUE(eventually([&] { return jobs.task_count() == 0; }, 120s));

  const auto history = fleet.runs(count);
  int reruns = 0;
  for (std::size_t task = 0; task < count; ++task) {
    ASSERT_EQ(results[task].get(), -static_cast<int>(task));
    ASSERT_FALSE(history[task].empty()) << task;
    for (std::size_t run = 1; run < history[task].size(); ++run, ++reruns) {
      ASSERT_TRUE(history[task][run - 1].second < history[task][run].first)
          << "task " << task << " ran again while its worker lived";
    }
  }
  RecordProperty("reruns", reruns);
  EXPECT_TRUE(jobs.dead_letter_ids().empty());
}

}  // namespace
}  // namespace redgrid::test
