#include <cstdlib>
#include <string>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/queues/queue.hpp>
#include <redgrid/services/leader_elector.hpp>
#include <redgrid/testing/process.hpp>

#include "interop/interop_test.hpp"
#include "support/deployment.hpp"

namespace redgrid::test {
namespace {

using testing::Process;

class JavaProcesses : public InteropTest {
 protected:
  static constexpr std::chrono::milliseconds lease = 1500ms;
  /// For a busy machine to run the waiter once the lease has ended.
  static constexpr std::chrono::milliseconds slack = 1s;

  /// Starts programs/lock_worker.cpp, and waits until it is ready.
  [[nodiscard]] Process worker(const std::vector<std::string>& task) const {
    const char* url = std::getenv("REDGRID_TEST_URL");
    const std::string kind(Deployment::shared().kind);
    std::vector<std::string> command{
        LOCK_WORKER, url != nullptr && kind == "single" ? url : config.addresses[0].to_string(),
        kind, config.key_prefix};
    command.insert(command.end(), task.begin(), task.end());
    Process process(command, {.piped = true});
    EXPECT_EQ(process.read_line(soon), "ready");
    return process;
  }

  /// Expects that the dead holder has released nothing, and has left at most one lease.
  void expect_last_lease() const {
    const auto left = ours.remain_time_to_live();
    EXPECT_GT(left, 0ms);
    EXPECT_LE(left, lease);
  }

  RLock ours{client, "lock"};
};

TEST_F(JavaProcesses, FourCppAndTwoJavaCountExactlyUnderOneLock) {
  constexpr int threads = 8;
  constexpr int cpp_rounds = 500;
  constexpr int java_rounds = 250;
  static_assert(threads * (4 * cpp_rounds + 2 * java_rounds) == 20'000);

  std::vector<Process> workers;
  while (workers.size() < 4) {
    workers.push_back(worker({"count", std::to_string(threads), std::to_string(cpp_rounds)}));
  }
  java::Jvm second_jvm;
  const java::Client second(config, {.jvm = &second_jvm});
  const auto count_in = [&](const java::Client& java) {
    return java.workloads().start("incrementUnderLock", java.get("getLock", "lock"),
                                  java.get("getMap", "map"), "count", threads, java_rounds);
  };

  // C++ starts only when Java is waiting, so that the two overlap.
  LockGuard gate = ours.acquire();
  const std::vector counting{count_in(redisson), count_in(second)};
  EXPECT_TRUE(gets_subscriber("redisson_lock__channel:{" + key("lock") + '}'));
  for (Process& process : workers) process.write_line("go");
  EXPECT_TRUE(gate.unlock());

  for (const java::Pending& java : counting) java.get(10min);
  for (const Process& process : workers) EXPECT_EQ(process.wait(10min), 0);
  EXPECT_EQ((RMap<std::string, std::int64_t>(client, "map").get("count")), 20'000);
  EXPECT_FALSE(ours.is_locked());
}

TEST_F(JavaProcesses, CppAndJavaHoldAFencedLockInTokenOrder) {
  constexpr int threads = 4;
  constexpr int rounds = 100;
  constexpr std::size_t grants = std::size_t{3} * threads * rounds;

  std::vector<Process> workers;
  while (workers.size() < 2) {
    workers.push_back(worker({"fence", std::to_string(threads), std::to_string(rounds)}));
  }
  LockGuard gate = ours.acquire();
  const java::Object fenced = redisson.get("getFencedLock", "lock");
  std::vector<java::Pending> logging;
  while (logging.size() < threads) {
    logging.push_back(redisson.statics("Fencing").start("logTokens", fenced,
                                                        redisson.get("getQueue", "log"), rounds));
  }
  EXPECT_TRUE(gets_subscriber("redisson_lock__channel:{" + key("lock") + '}'));
  for (Process& process : workers) process.write_line("go");
  EXPECT_TRUE(gate.unlock());
  for (const java::Pending& java : logging) java.get(10min);
  for (const Process& process : workers) EXPECT_EQ(process.wait(10min), 0);

  const auto tokens = RQueue<std::int64_t>(client, "log").poll_many(3 * grants);
  ASSERT_EQ(tokens.size(), 2 * grants);
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    ASSERT_TRUE(i % 2 == 1 ? tokens[i] == tokens[i - 1] : tokens[i] > tokens[i - 1]) << i;
  }
  EXPECT_EQ(fenced.call<std::int64_t>("getToken"), tokens.back());
}

TEST_F(JavaProcesses, ALeaderAndAJavaFencedLockExcludeEachOther) {
  const LeaderElector elector(client);
  const java::Object theirs = redisson.get("getFencedLock", "job").on("holder");
  auto leading = elector.try_lead("job");
  const java::Pending locked = theirs.start("lockAndGetToken");
  ASSERT_TRUE(sleeps(locked));
  EXPECT_TRUE(leading.value().unlock());
  EXPECT_EQ(woken(locked), 2);

  auto next = elector.async().try_lead("job", {.wait = 1h});
  ASSERT_TRUE(sleeps(next));
  theirs.call("unlock");
  EXPECT_EQ(woken(next).value().token(), 3);
}

TEST_F(JavaProcesses, JavaGetsTheLockOfAKilledCppHolder) {
  Process holder = worker({"hold", std::to_string(lease.count())});
  const java::Pending locked = redisson.get("getLock", "lock").start("lock");
  ASSERT_TRUE(sleeps(locked));
  holder.kill();
  expect_last_lease();
  locked.get(lease + slack);
}

TEST_F(JavaProcesses, CppGetsTheLockOfAKilledJavaHolder) {
  config.lock_watchdog_timeout = lease;
  java::Jvm jvm;
  const java::Client doomed(config, {.jvm = &jvm});
  const java::Object theirs = doomed.get("getLock", "lock");
  theirs.call("lock");
  const java::Pending rival = theirs.start("lock");
  auto guard = ours.async().acquire();
  ASSERT_TRUE(sleeps(guard));
  jvm.kill();
  expect_last_lease();
  EXPECT_TRUE(eventually([&] { return guard.ready(); }, lease + slack));
  EXPECT_TRUE(woken(guard).held());
  EXPECT_THROW(rival.get(), java::Exception);
  EXPECT_THROW(theirs.call("unlock"), java::Exception);
}

}  // namespace
}  // namespace redgrid::test
