#include <functional>
#include <future>
#include <map>
#include <vector>

#include <redgrid/collections/map.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using Entries = std::map<std::string, int>;

class JavaMap : public InteropTest {
 protected:
  RMap<std::string, int> ours{client, "map"};
  java::Object theirs = redisson.get("getMap", "map");
};

TEST_F(JavaMap, CppChangesJavasEntries) {
  theirs.call("putAll", Entries{{"a", 1}, {"b", 2}, {"c", 3}, {"d", 4}});
  EXPECT_EQ(ours.put("a", 10), 1);
  EXPECT_EQ(ours.put_if_absent("b", 20), 2);
  EXPECT_TRUE(ours.replace("b", 2, 21));
  EXPECT_TRUE(ours.contains_value(3));
  EXPECT_TRUE(ours.remove("c", 3));
  EXPECT_EQ(ours.fast_remove_all({"d", "absent"}), 1);
  EXPECT_EQ(theirs.call<Entries>("readAllMap"), (Entries{{"a", 10}, {"b", 21}}));
}

TEST_F(JavaMap, JavaChangesCppsEntries) {
  ours.put_all({{"a", 1}, {"b", 2}, {"c", 3}, {"d", 4}});
  EXPECT_EQ(theirs.call("put", "a", 10), 1);
  EXPECT_EQ(theirs.call("putIfAbsent", "b", 20), 2);
  EXPECT_TRUE(theirs.call<bool>("replace", "b", 2, 21));
  EXPECT_TRUE(theirs.call<bool>("containsValue", 3));
  EXPECT_TRUE(theirs.call<bool>("remove", "c", 3));
  EXPECT_EQ(theirs.call("fastRemove", "d", "absent"), 1);
  EXPECT_EQ(ours.read_all_map<Entries>(), (Entries{{"a", 10}, {"b", 21}}));
}

TEST_F(JavaMap, EachScansWhatTheOtherWrote) {
  Entries written;
  for (int i = 0; i < 1500; ++i) written.emplace("key " + std::to_string(i), i);
  theirs.call("putAll", written);
  Entries scanned;
  for (const auto& entry : ours) scanned.insert(entry);
  EXPECT_EQ(scanned, written);

  ours.clear();
  ours.put_all(written);
  const auto pairs = theirs.call<std::vector<std::pair<std::string, int>>>("entrySet", 500);
  EXPECT_EQ(Entries(pairs.begin(), pairs.end()), written);
}

TEST_F(JavaMap, BothAddToTheSameNumbers) {
  const RMap<std::string, std::int64_t> counts(client, "sums", Codec::plain);
  const RMap<std::string, double> amounts(client, "sums", Codec::plain);
  const java::Object sums = redisson.get("getMap", "sums", java::codec("StringCodec"));
  EXPECT_EQ(counts.add_and_get("count", 2), 2);
  EXPECT_EQ(sums.call("addAndGet", "count", std::int64_t{3}), 5);
  EXPECT_EQ(counts.add_and_get("count", -7), -2);
  EXPECT_EQ(amounts.add_and_get("amount", 0.5), 0.5);
  EXPECT_EQ(sums.call("addAndGet", "amount", 1.5), 2.0);
  EXPECT_EQ(amounts.add_and_get("amount", 0.25), 2.25);
}

TEST_F(JavaMap, ExpiryRenamingAndDeletionAreShared) {
  const java::Object first = redisson.get("getMap", "{map}1");
  first.call("put", "a", 1);
  first.call("expire", 1h);
  const RMap<std::string, int> same(client, "{map}1");
  EXPECT_GT(same.remain_time_to_live(), 50min);
  EXPECT_TRUE(same.clear_expire());
  EXPECT_EQ(first.call("remainTimeToLive"), -1);

  same.rename("{map}2");
  const java::Object second = redisson.get("getMap", "{map}2");
  EXPECT_EQ(second.call("get", "a"), 1);
  second.call("rename", "{map}1");
  EXPECT_TRUE(same.del());
  EXPECT_FALSE(first.call<bool>("isExists"));
}

TEST_F(JavaMap, KeyPrefixJoinsANameAsJavasMapperDoes) {
  ours.fast_put("a", 1);
  theirs.call("put", "b", 2);
  // Neither adds the prefix to a name that has it already.
  RMap<std::string, int>(client, key("map")).fast_put("c", 3);
  redisson.get("getMap", key("map")).call("put", "d", 4);
  EXPECT_EQ(stored_keys(), std::vector{key("map")});
  EXPECT_EQ(ours.size(), 4);
}

// Java derives the name of an entry's lock from the map's key, and then maps that name again.
class JavaMapCompute : public InteropTest, public ::testing::WithParamInterface<const char*> {
 protected:
  RMap<std::string, std::int64_t> ours{client, GetParam()};
  java::Object theirs = redisson.get("getMap", GetParam());
};

INSTANTIATE_TEST_SUITE_P(, JavaMapCompute, ::testing::Values("map", "{tagged}map"));

TEST_P(JavaMapCompute, WaitsForJavasEntryLock) {
  const java::Object entry_lock = theirs.get("getLock", "count");
  entry_lock.call("lock");
  auto merged = ours.async().merge("count", 1, std::plus());
  ASSERT_TRUE(sleeps(merged));
  theirs.call("put", "count", std::int64_t{10});
  entry_lock.call("unlock");
  EXPECT_EQ(woken(merged), 11);
}

TEST_P(JavaMapCompute, LosesNoUpdateWhenBothSidesRunAtOnce) {
  constexpr int threads = 2;
  constexpr int rounds = 50;
  const java::Object java = redisson.workloads();
  const java::Pending computing = java.start("incrementByCompute", theirs, "n", threads, rounds);
  const java::Pending merging = java.start("incrementByMerge", theirs, "n", threads, rounds);

  const auto while_java_runs = [&](const std::function<void()>& increment) {
    return std::async(std::launch::async, [&, increment] {
      int done = 0;
      for (; done < rounds || !computing.done() || !merging.done(); ++done) increment();
      return done;
    });
  };
  auto computed =
      while_java_runs([&] { ours.compute("n", [](auto n) { return n.value_or(0) + 1; }); });
  auto merged = while_java_runs([&] { ours.merge("n", 1, std::plus()); });
  computing.get();
  merging.get();
  const int total = 2 * threads * rounds + computed.get() + merged.get();
  EXPECT_EQ(ours.get("n"), total);
}

}  // namespace
}  // namespace redgrid::test
