// The examples that run until they are stopped: the watchdog, the poller and the worker pool.

#include <csignal>
#include <string>
#include <utility>

#include "examples/example_test.hpp"

namespace redgrid::test {
namespace {

void expect_a_clean_end(Process& program) {
  program.signal(SIGTERM);
  EXPECT_EQ(program.wait(patience), 0);
}

using Watchdog = ExampleTest;

TEST_F(Watchdog, KeepsTheLockPastItsLeaseUntilTheHolderDies) {
  Process first = start({"watchdog"});
  ASSERT_EQ(line_of(first), "writing page 1");
  Process second = start({"watchdog"});
  for (int i = 0; i < 5; ++i) ASSERT_EQ(line_of(second), "waiting for the lock");  // 2.5 s
  first.kill();
  ASSERT_TRUE(says(second, "writing page 1"));
  expect_a_clean_end(second);
  EXPECT_FALSE(exists("report-lock"));
}

TEST_F(Watchdog, StopsWhenTheLockIsDeletedOrRedisIsSilent) {
  for (const bool deleted : {true, false}) {
    Process holder = start({"watchdog"});
    ASSERT_EQ(line_of(holder), "writing page 1");
    if (deleted) {
      server.command({"DEL", "report-lock"});
    } else {
      server.pause();
    }
    EXPECT_TRUE(says(holder, "lost the lock"));
    EXPECT_EQ(holder.wait(patience), 1);
  }
}

using Poller = ExampleTest;

int page_of(const std::string& line) { return std::stoi(line.substr(sizeof "polled page")); }

TEST_F(Poller, OneLeaderPollsAndAnotherGoesOnAfterItsDeath) {
  Process ada = start({"poller", "single", "ada"});
  ASSERT_EQ(line_of(ada), "polled page 1 in term 1");
  Process bob = start({"poller", "single", "bob"});
  ASSERT_TRUE(eventually([&] { return server.info("pubsub_channels") == "1"; }, patience));
  EXPECT_EQ(line_of(ada), "polled page 2 in term 1");
  EXPECT_EQ(line_of(ada), "polled page 3 in term 1");
  EXPECT_EQ(bob.read_line(0ms), std::nullopt);

  ada.kill();
  const std::string next = line_of(bob);
  EXPECT_GT(page_of(next), 3);
  EXPECT_FALSE(next.ends_with("term 1")) << next;
  expect_a_clean_end(bob);
  EXPECT_TRUE(says(bob, "stepped down"));
  EXPECT_FALSE(exists("feed:leader"));
}

TEST_F(Poller, StrategicNodesTakeTurns) {
  Process ada = start({"poller", "strategic", "ada"});
  Process bob = start({"poller", "strategic", "bob"});
  // Once both stand, each one's polls are two pages apart.
  for (Process* node : {&ada, &bob}) {
    int last = page_of(line_of(*node));
    EXPECT_TRUE(eventually(
        [&] {
          const int before = std::exchange(last, page_of(line_of(*node)));
          return last == before + 2;
        },
        patience));
  }
  expect_a_clean_end(ada);
  expect_a_clean_end(bob);
}

using WorkerPool = ExampleTest;

TEST_F(WorkerPool, RetriesAndThenGivesUp) {
  Process sender = start({"worker_pool", "send", "ada@example.com", "nobody"});
  Process worker = start({"worker_pool", "work"});
  EXPECT_EQ(line_of(sender), "ada@example.com: sent on try 3");
  const std::string failure = line_of(sender);
  EXPECT_NE(failure.find("no such mailbox"), std::string::npos) << failure;
  EXPECT_EQ(sender.wait(patience), 1);
  EXPECT_EQ(server.command({"HGET", "mail:tries", "nobody"}).text(), "4");
  EXPECT_TRUE(says(worker, "report: 1 sent"));
  expect_a_clean_end(worker);
}

TEST_F(WorkerPool, WorkersShareOneScheduleThatOutlivesTheFirst) {
  Process first = start({"worker_pool", "work"});
  ASSERT_EQ(line_of(first), "report: 0 sent");
  Process second = start({"worker_pool", "work"});
  expect_a_clean_end(first);
  EXPECT_EQ(line_of(second), "report: 0 sent");
  EXPECT_EQ(server.command({"HLEN", "mail"}).integer(), 1);
}

}  // namespace
}  // namespace redgrid::test
