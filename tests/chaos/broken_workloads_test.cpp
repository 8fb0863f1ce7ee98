// Real clients that misbehave on a real server, each in a way that one check must notice.
#include <chrono>
#include <future>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <redgrid/testing/replica_set.hpp>

#include "chaos/checks/checks.hpp"
#include "chaos/nemesis/failover_witness.hpp"
#include "chaos/run/run.hpp"

namespace redgrid::chaos {
namespace {

const std::filesystem::path runs(CHAOS_RUNS);

bool is_caught(const std::string& workload, Verdict (*check)(const History&)) {
  // Holders must happen to meet, which on a busy machine can take a longer run.
  for (std::chrono::seconds time(2); time < std::chrono::minutes(1); time *= 2) {
    const History history =
        run({"single", runs / ("broken-" + workload), 1, workload, true}, {time});
    if (!check(history).violations.empty()) return true;
  }
  return false;
}

TEST(BrokenWorkloads, AreCaught) {
  struct Case {
    const char* workload;
    const char* misdeed;
    Verdict (*check)(const History&);
    std::future<bool> caught = std::async(std::launch::async, is_caught, workload, check);
  };
  Case cases[] = {
      {"lock", "forces the lock open", check_exclusion},
      {"fenced-lock", "deletes the counter", check_tokens},
      {"leased-permits", "adds permits", check_permits},
      {"semaphore", "releases twice", check_totals},
      {"limiter", "resets the rate", check_rates},
      {"counter", "repeats its increment", check_never_twice},
      {"queue", "drops elements", check_nothing_lost},
      {"delayed-queue", "leaves out the delay", check_delays},
      {"local-cache", "writes past the caches", check_convergence},
      {"map-cache", "keeps entries for longer", check_expiry},
      {"transaction", "makes half a transfer", check_totals},
  };
  for (Case& broken : cases) {
    EXPECT_TRUE(broken.caught.get()) << broken.workload << ", which " << broken.misdeed;
  }
}

TEST(SoundWorkloads, PassEveryCheck) {
  const History history = run({"single", runs / "sound"}, {std::chrono::seconds(2)});
  for (const Guarantee& guarantee : guarantees) {
    EXPECT_EQ(guarantee.check(history).violations, std::vector<std::string>{}) << guarantee.name;
  }
}

TEST(FailoverWitness, NamesExactlyTheLostWrites) {
  testing::ReplicaSet servers;
  FailoverWitness witness(servers.master(), {&servers.replica()});
  servers.master().command({"SET", "kept", "1"}).check();
  servers.wait_until_in_sync();
  servers.replica().command({"REPLICAOF", "NO", "ONE"}).check();
  servers.master().command({"INCRBY", "lost", "-2"}).check();
  witness.freeze();

  Recorder recorder(runs / "witness", "nemesis");
  witness.testify(servers.replica(), recorder);
  const History::Events lost = History::read(runs / "witness").all(Kind::lost_write);
  ASSERT_EQ(lost.size(), 1U);
  EXPECT_EQ(lost[0].object, "lost");
  EXPECT_EQ(lost[0].value, -2);
}

}  // namespace
}  // namespace redgrid::chaos
