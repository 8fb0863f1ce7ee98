// Native commands that stand in for a script or a scan must not show, whatever the server does.

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/values/atomic.hpp>
#include <redgrid/values/bloom_filter.hpp>

#include "faults/fault_test.hpp"

namespace redgrid::test {
namespace {

class BitReads : public FaultTest {
 protected:
  static constexpr int asked = 40;

  BitReads() { set_up(filter, 1e-6); }

  /// Adds the even numbers.
  static void set_up(const RBloomFilter<int>& empty, double false_probability) {
    EXPECT_TRUE(empty.try_init(1000, false_probability));
    empty.add_all(std::views::iota(0, asked) | std::views::transform([](int i) { return 2 * i; }));
  }

  [[nodiscard]] std::vector<Future<bool>> ask_together() const {
    Batch batch(client);
    std::vector<Future<bool>> answers;
    answers.reserve(asked);
    for (int i = 0; i < asked; ++i) answers.push_back(filter.in(batch).contains(i));
    batch.execute_async().wait();
    return answers;
  }

  void expect_even_numbers() const {
    auto answers = ask_together();
    for (std::size_t i = 0; i < answers.size(); ++i) EXPECT_EQ(answers[i].get(), i % 2 == 0) << i;
  }

  Client client = connect();
  RBloomFilter<int> filter{client, "filter"};
  RBloomFilter<int> other{bystander(), "filter"};
};

TEST_F(BitReads, AreResentIfTheirReplyIsLost) {
  const auto lost = proxy.drop_reply(word("EXEC"));
  expect_even_numbers();
  EXPECT_TRUE(lost.triggered());
  EXPECT_EQ(runs_of("exec"), 2);
}

TEST_F(BitReads, FollowAFilterThatIsSetUpAnew) {
  other.del();
  for (auto& answer : ask_together()) EXPECT_EQ(errc_in(answer), Errc::not_configured);
  set_up(other, 1e-9);
  expect_even_numbers();
  expect_even_numbers();
  EXPECT_EQ(runs_of("exec"), 3);
}

TEST_F(BitReads, FailOnAKeyOfAnotherType) {
  server.command({"DEL", "filter"}).check();
  server.command({"RPUSH", "filter", "a"}).check();
  for (auto& answer : ask_together()) EXPECT_EQ(errc_in(answer), Errc::wrong_type);
}

TEST_F(BitReads, WorkOnAFullServer) {
  server.command({"CONFIG", "SET", "maxmemory", "1"}).check();
  expect_even_numbers();
}

TEST_F(BitReads, WorkIfTheAclForbidsBlocks) {
  for (const char* rule : {"-exec", "-multi"}) {
    server.command({"ACL", "SETUSER", "default", rule}).check();
    expect_even_numbers();
  }
}

class LoneAddition : public FaultTest {
 protected:
  RAtomicLong counter{connect(), "counter"};
};

TEST_F(LoneAddition, RunsNoScriptAndIsNeverResent) {
  EXPECT_EQ(counter.add_and_get(5), 5);
  proxy.drop_reply(word("INCRBY"));
  EXPECT_EQ(errc_of([&] { return counter.add_and_get(2); }), Errc::outcome_unknown);
  EXPECT_EQ(counter.get(), 7);
  EXPECT_EQ(runs_of("eval") + runs_of("evalsha"), 0);
}

class MapIteration : public FaultTest {
 protected:
  void fill(int first, int count, std::size_t bytes) const {
    std::vector<std::pair<int, std::string>> entries;
    entries.reserve(static_cast<std::size_t>(count));
    for (int i = 0; i < count; ++i) entries.emplace_back(first + i, std::string(bytes, 'v'));
    stored.put_all(entries);
  }

  RMap<int, std::string> map{connect(), "map"};
  RMap<int, std::string> stored{bystander(), "map"};
};

TEST_F(MapIteration, TakesOnlyAModestMapInOnePiece) {
  fill(0, 3'000, 10);
  EXPECT_EQ(std::ranges::distance(map), 3'000);
  EXPECT_EQ(runs_of("hscan"), 1);
  EXPECT_EQ(runs_of("hrandfield"), 1);

  fill(0, 3'000, 1'000);
  EXPECT_EQ(std::ranges::distance(map), 3'000);
  fill(0, 17'000, 10);
  EXPECT_EQ(std::ranges::distance(map), 17'000);
  EXPECT_EQ(runs_of("hrandfield"), 1);
}

TEST_F(MapIteration, MissesNothingOfAMapThatOutgrowsOnePieceMeanwhile) {
  fill(0, 3'000, 10);
  const auto held = proxy.hold_reply(word("HSCAN"));
  auto old_entries = in_background([&] {
    return std::ranges::count_if(map, [](const auto& entry) { return entry.first < 3'000; });
  });
  ASSERT_TRUE(held.wait());
  fill(3'000, 20'000, 10);
  held.release();
  EXPECT_EQ(old_entries.get(), 3'000);
  EXPECT_EQ(runs_of("hrandfield"), 1);
}

}  // namespace
}  // namespace redgrid::test
