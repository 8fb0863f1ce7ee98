#include <csignal>
#include <string>

#include <redgrid/client.hpp>
#include <redgrid/locks/lock.hpp>

#include "examples/example_test.hpp"

namespace redgrid::test {
namespace {

class Dlock : public ExampleTest {
 protected:
  [[nodiscard]] Process run(const std::string& script) const {
    return start({"dlock", "job", "--", "sh", "-c", script}, {"REDGRID_LOCK_WATCHDOG_TIMEOUT=2s"});
  }

  /// Starts a command whose child, in a session of its own and deaf to SIGTERM, prints its id.
  [[nodiscard]] Process run_a_family() const {
    return run(R"(setsid sh -c 'trap "" TERM; echo $$; exec sleep 100'; echo outlived)");
  }

  static bool ends(pid_t pid) {
    return eventually([&] { return ::kill(pid, 0) != 0; }, patience);
  }
};

TEST_F(Dlock, HoldsTheLockWhileTheCommandRunsAndPassesOnItsStreamsAndStatus) {
  Process dlock = run("echo ready; read word; echo got $word; exit 7");
  ASSERT_EQ(line_of(dlock), "ready");
  EXPECT_TRUE(exists("job"));
  dlock.write_line("tea");
  EXPECT_EQ(line_of(dlock), "got tea");
  EXPECT_EQ(dlock.wait(patience), 7);
  EXPECT_FALSE(exists("job"));
}

TEST_F(Dlock, WaitsForTheLockOrGivesUp) {
  LockGuard taken = RLock(Client(server.url()), "job").acquire();
  Process patient = start({"dlock", "job", "--", "echo", "ran"});
  Process limited = start({"dlock", "-w", "100", "job", "--", "echo", "ran"});
  for (const char* option : {"-n", "-w0.2"}) {
    Process hasty = start({"dlock", option, "job", "--", "echo", "ran"});
    EXPECT_EQ(hasty.wait(patience), 1) << option;
    EXPECT_EQ(hasty.read_line(), std::nullopt) << option;
  }
  EXPECT_EQ(patient.read_line(0ms), std::nullopt);
  EXPECT_EQ(limited.read_line(0ms), std::nullopt);

  taken.unlock();
  for (Process* waiter : {&patient, &limited}) {
    EXPECT_EQ(line_of(*waiter), "ran");
    EXPECT_EQ(waiter->wait(patience), 0);
  }
}

TEST_F(Dlock, ASignalEndsTheWait) {
  const LockGuard taken = RLock(Client(server.url()), "job").acquire();
  Process dlock = run("echo ran");
  ASSERT_TRUE(eventually([&] { return server.info("pubsub_channels") == "1"; }, patience));
  dlock.signal(SIGTERM);
  EXPECT_EQ(dlock.wait(patience), 128 + SIGTERM);
  EXPECT_EQ(dlock.read_line(), std::nullopt);
}

TEST_F(Dlock, ForwardsSignals) {
  Process dlock = run("trap 'echo usr1' USR1; echo ready; while :; do sleep 0.05; done");
  ASSERT_EQ(line_of(dlock), "ready");
  dlock.signal(SIGUSR1);
  EXPECT_EQ(line_of(dlock), "usr1");
  dlock.signal(SIGTERM);
  EXPECT_EQ(dlock.wait(patience), 128 + SIGTERM);
  EXPECT_FALSE(exists("job"));
}

TEST_F(Dlock, HoldsTheLockForWhatTheCommandLeavesRunning) {
  Process dlock = run("exec 3<&0; (echo ready; read word <&3) & exit 3");
  ASSERT_EQ(line_of(dlock), "ready");
  EXPECT_EQ(dlock.wait(200ms), std::nullopt);
  EXPECT_TRUE(exists("job"));
  dlock.write_line("done");
  EXPECT_EQ(dlock.wait(patience), 3);
}

TEST_F(Dlock, KillsTheFamilyWhenTheLockIsDeleted) {
  Process dlock = run_a_family();
  const pid_t grandchild = std::stoi(line_of(dlock));
  server.command({"DEL", "job"});
  EXPECT_EQ(dlock.wait(patience), 75);
  EXPECT_NE(::kill(grandchild, 0), 0);
  EXPECT_EQ(dlock.read_line(), std::nullopt);
}

TEST_F(Dlock, KillsTheFamilyWhenRedisFallsSilent) {
  Process dlock = run_a_family();
  const pid_t grandchild = std::stoi(line_of(dlock));
  server.pause();
  EXPECT_TRUE(ends(grandchild));
  EXPECT_EQ(dlock.wait(patience), 75);
}

TEST_F(Dlock, TheFamilyDiesWithIt) {
  Process dlock = run_a_family();
  const pid_t grandchild = std::stoi(line_of(dlock));
  dlock.kill();
  EXPECT_TRUE(ends(grandchild));
  EXPECT_EQ(dlock.read_line(), std::nullopt);
}

TEST_F(Dlock, ReportsALossThatOnlyTheReleaseFinds) {
  Process dlock = start({"dlock", "job", "--", "sh", "-c", "echo ready; read word"});
  ASSERT_EQ(line_of(dlock), "ready");
  server.command({"DEL", "job"});
  dlock.write_line("done");
  EXPECT_EQ(dlock.wait(patience), 75);
}

TEST_F(Dlock, KeepsTheStatusIfOnlyTheReleaseFails) {
  Process dlock = start({"dlock", "job", "--", "sh", "-c", "echo ready; read word; exit 5"},
                        {"REDGRID_TIMEOUT=1s"});
  ASSERT_EQ(line_of(dlock), "ready");
  server.kill();
  dlock.write_line("done");
  EXPECT_EQ(dlock.wait(patience), 5);
}

TEST_F(Dlock, HasAStatusForEachMistake) {
  EXPECT_EQ(start({"dlock", "job", "true"}).wait(patience), 64);
  EXPECT_EQ(start({"dlock", "-w", "soon", "job", "--", "true"}).wait(patience), 64);
  EXPECT_EQ(start({"dlock", "job", "--", "/no/such/program"}).wait(patience), 127);
  EXPECT_EQ(start({"dlock", "job", "--", "/"}).wait(patience), 126);
  EXPECT_FALSE(exists("job"));
  server.kill();
  EXPECT_EQ(start({"dlock", "job", "--", "true"}).wait(patience), 69);
}

}  // namespace
}  // namespace redgrid::test
