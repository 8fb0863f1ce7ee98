#include <array>
#include <csignal>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <redgrid/testing/process.hpp>

namespace redgrid::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// The kernel's letter for a process's state, or 'X' if there is no such process.
char state_of(pid_t pid) {
  std::string id;
  std::string name;
  char state = 'X';
  std::ifstream("/proc/" + std::to_string(pid) + "/stat") >> id >> name >> state;
  return state;
}

TEST(Eventually, RetriesUntilTrueOrTimedOut) {
  int calls = 0;
  EXPECT_TRUE(eventually([&] { return ++calls == 3; }));
  EXPECT_EQ(calls, 3);
  EXPECT_FALSE(eventually([] { return false; }, 5ms));
}

TEST(Process, ExchangesLines) {
  Process cat({"cat"}, {.piped = true});
  EXPECT_EQ(cat.read_line(5ms), std::nullopt);
  const std::string long_line(50'000, 'x');
  cat.write_line("one");
  cat.write_line(long_line);
  cat.close_input();
  EXPECT_EQ(cat.read_line(), "one");
  EXPECT_EQ(cat.read_line(), long_line);
  EXPECT_EQ(cat.read_line(), std::nullopt);
  EXPECT_EQ(cat.wait(), 0);
}

TEST(Process, ReportsHowItEnded) {
  Process failing({"sh", "-c", "printf unfinished; exit 3"}, {.piped = true});
  EXPECT_EQ(failing.wait(), 3);
  EXPECT_EQ(failing.read_line(), "unfinished");
  EXPECT_THROW(failing.write_line("anyone?"), std::runtime_error);

  Process sleeping({"sleep", "60"});
  EXPECT_EQ(sleeping.wait(1ms), std::nullopt);
  sleeping.signal(SIGTERM);
  EXPECT_EQ(sleeping.wait(), 128 + SIGTERM);
  EXPECT_FALSE(sleeping.running());
}

TEST(Process, NamesAProgramThatCannotRun) {
  EXPECT_THAT([] { Process({"redgrid-no-such-program"}); },
              ThrowsMessage<std::system_error>(HasSubstr("redgrid-no-such-program")));
}

TEST(Process, PausesAndResumes) {
  Process cat({"cat"}, {.piped = true});
  cat.pause();
  EXPECT_EQ(state_of(cat.pid()), 'T');
  cat.write_line("hello");
  cat.resume();
  EXPECT_EQ(cat.read_line(), "hello");
}

TEST(Process, InheritsNoSocket) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  Process cat({"cat"}, {.piped = true});
  cat.write_line("started");
  ASSERT_EQ(cat.read_line(), "started");
  ::close(ends[0]);
  char byte = 0;
  EXPECT_EQ(::recv(ends[1], &byte, 1, MSG_DONTWAIT), 0);
  ::close(ends[1]);
}

TEST(Process, OutlivesTheThreadThatStartedItButNotItsOwner) {
  std::optional<Process> cat;
  std::thread([&] { cat = Process({"cat"}, {.piped = true}); }).join();
  ASSERT_TRUE(cat);
  EXPECT_EQ(cat->wait(20ms), std::nullopt);
  const pid_t pid = cat->pid();
  cat.reset();
  EXPECT_EQ(state_of(pid), 'X');
}

TEST(Process, DiesWithAKilledProgram) {
  Process parent({PARENT_PROGRAM}, {.piped = true});
  const pid_t child = std::stoi(parent.read_line().value_or("none"));
  ASSERT_EQ(state_of(child), 'T');
  parent.kill();
  EXPECT_TRUE(eventually([&] { return state_of(child) == 'X' || state_of(child) == 'Z'; }));
}

}  // namespace
}  // namespace redgrid::testing
