#include <cstdlib>
#include <string>
#include <vector>

#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/locks/read_write_lock.hpp>
#include <redgrid/testing/process.hpp>

#include "interop/interop_test.hpp"
#include "support/deployment.hpp"

namespace redgrid::test {
namespace {

using testing::Process;

class JavaShares : public InteropTest {
 protected:
  template <class Call>
  bool waits(const Call& call, const std::string& channel = "redisson_sc") const {
    return gets_subscriber(channel + ":{" + key("shared") + '}') && sleeps(call);
  }

  /// Has two C++ processes and Java do `task`. They queue up until `open` lets them in.
  void contend(const std::string& task, const java::Object& theirs, auto open) const {
    const char* url = std::getenv("REDGRID_TEST_URL");
    const std::string kind(Deployment::shared().kind);
    const std::vector<std::string> command{
        SHARE_WORKER, url != nullptr && kind == "single" ? url : config.addresses[0].to_string(),
        kind, config.key_prefix, task};
    std::vector<Process> workers;
    while (workers.size() < 2) {
      ASSERT_EQ(
          workers.emplace_back(command, testing::ProcessOptions{.piped = true}).read_line(soon),
          "ready");
    }
    const java::Object visits = redisson.get("getAtomicLong", "visits");
    const java::Pending java =
        redisson.statics("ShareWorkloads")
            .start(task, theirs, redisson.get("getAtomicLong", "inside"), visits);
    EXPECT_TRUE(waits(java, task == "rwlock" ? "redisson_rwlock" : "redisson_sc"));
    for (Process& worker : workers) worker.write_line("go");
    open();

    java.get(2min);
    for (const Process& worker : workers) EXPECT_EQ(worker.wait(2min), 0);
    EXPECT_EQ(visits.call<int>("get"), 3 * 4 * 100);
  }
};

class JavaReadWriteLock : public JavaShares {
 protected:
  RReadWriteLock ours{client, "shared"};
  java::Object theirs = redisson.get("getReadWriteLock", "shared");
  java::Object reader = theirs.get("readLock").on("holder");
  java::Object writer = theirs.get("writeLock").on("holder");
};

TEST_F(JavaReadWriteLock, NeitherReaderFreesTheLockUnderTheOther) {
  ours.lock_shared();
  reader.call("lock");
  reader.call("unlock");
  EXPECT_FALSE(writer.call<bool>("tryLock"));

  reader.call("lock");
  reader.call("lock");
  EXPECT_TRUE(ours.unlock_shared());
  reader.call("unlock");
  EXPECT_FALSE(ours.try_lock());
  reader.call("unlock");
  EXPECT_TRUE(ours.try_acquire());
}

TEST_F(JavaReadWriteLock, CppDowngradeWakesEveryJavaReaderAndItsReleaseAWriter) {
  ours.lock();
  const java::Pending first = reader.start("lock");
  const java::Pending second = reader.on("second").start("lock");
  ASSERT_TRUE(waits(first, "redisson_rwlock") && sleeps(second));
  ours.lock_shared();
  EXPECT_TRUE(reader.on("main").call<bool>("isLocked"));
  EXPECT_TRUE(ours.unlock());
  woken(first);
  woken(second);
  reader.call("unlock");
  reader.on("second").call("unlock");

  const java::Pending writing = writer.start("lock");
  ASSERT_TRUE(waits(writing, "redisson_rwlock"));
  EXPECT_TRUE(ours.unlock_shared());
  woken(writing);
}

TEST_F(JavaReadWriteLock, JavaWriterExcludesAndWakesCpp) {
  writer.call("lock");
  EXPECT_TRUE(ours.write_lock().is_locked());
  auto guard = ours.read_lock().async().acquire();
  ASSERT_TRUE(waits(guard, "redisson_rwlock"));
  writer.call("unlock");
  EXPECT_TRUE(woken(guard).held());
}

TEST_F(JavaReadWriteLock, ProcessesNeverMeetAWriter) {
  LockGuard gate = ours.acquire();
  contend("rwlock", theirs, [&] { EXPECT_TRUE(gate.unlock()); });
  EXPECT_FALSE(ours.is_locked());
}

TEST_F(JavaShares, SemaphoreReleasesWakeTheOtherSide) {
  const RSemaphore ours(client, "shared");
  const java::Object theirs = redisson.get("getSemaphore", "shared");
  auto taking = ours.async().acquire(2);
  ASSERT_TRUE(waits(taking));
  theirs.call("release", 2);
  woken(taking);

  const std::vector waiters{theirs.start("acquire"), theirs.start("acquire")};
  ASSERT_TRUE(sleeps(waiters[0]) && sleeps(waiters[1]));
  ours.release(2);
  for (const java::Pending& waiter : waiters) woken(waiter);
  EXPECT_FALSE(theirs.call<bool>("trySetPermits", 1));
}

TEST_F(JavaShares, ProcessesKeepToASemaphoresCount) {
  const RSemaphore ours(client, "shared");
  contend("semaphore", redisson.get("getSemaphore", "shared"), [&] { ours.try_set_permits(3); });
  EXPECT_EQ(ours.available_permits(), 3);
}

TEST_F(JavaShares, PermitIdsMeanTheSameOnBothSides) {
  const RPermitExpirableSemaphore ours(client, "shared");
  const java::Object theirs = redisson.get("getPermitExpirableSemaphore", "shared");
  ours.try_set_permits(2);
  const std::vector<std::string> ids = ours.acquire(2).detach();
  EXPECT_EQ(theirs.call<int>("acquiredPermits"), 2);
  EXPECT_GT(theirs.call<std::int64_t>("getLeaseTime", ids[0]), 3'000'000);
  EXPECT_TRUE(theirs.call<bool>("tryRelease", ids[1]));

  const auto unleased = theirs.call<std::string>("acquire");
  EXPECT_FALSE(ours.try_acquire(10ms));
  EXPECT_GT(ours.get_lease_time(unleased), std::chrono::years(100));
  const java::Pending waiter = theirs.start("acquire");
  ASSERT_TRUE(waits(waiter));
  EXPECT_TRUE(ours.release(unleased));
  woken(waiter);
}

TEST_F(JavaShares, ProcessesKeepToTheLeasedPermits) {
  const RPermitExpirableSemaphore ours(client, "shared");
  contend("permits", redisson.get("getPermitExpirableSemaphore", "shared"),
          [&] { ours.try_set_permits(3); });
  EXPECT_EQ(ours.available_permits(), 3);
}

}  // namespace
}  // namespace redgrid::test
