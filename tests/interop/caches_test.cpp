#include <chrono>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <redgrid/collections/map_cache.hpp>
#include <redgrid/collections/set_cache.hpp>

#include "interop/interop_test.hpp"
#include "support/collector.hpp"

namespace redgrid::test {
namespace {

using Entries = std::map<std::string, int>;
constexpr std::int64_t hour = 3'600'000;
constexpr std::int64_t instant = 1;

class JavaMapCache : public InteropTest {
 protected:
  java::Listener listen(const std::string& interface) {
    java::Listener listener = redisson.listener("org.redisson.api.map.event." + interface);
    theirs.call("addListener", listener);
    return listener;
  }

  /// The key, value and old value of a listener's next event.
  Json next_event(const java::Listener& listener) {
    const auto event = redisson.statics("Objects").get("requireNonNull", listener.next(soon).at(0));
    return java::list(event.call("getKey"), event.call("getValue"), event.call("getOldValue"));
  }

  RMapCache<std::string, int> ours{client, "cache"};
  java::Object theirs = redisson.get("getMapCache", "cache");
};

TEST_F(JavaMapCache, JavaReadsCppsEntriesAndLimits) {
  ours.fast_put("plain", 1);
  ours.fast_put("timed", 2, Ttl{1h});
  ours.put("idle", 3, Ttl{2h}, MaxIdle{1h});
  EXPECT_EQ(theirs.call<Entries>("readAllMap"), (Entries{{"plain", 1}, {"timed", 2}, {"idle", 3}}));
  EXPECT_EQ(theirs.call("remainTimeToLive", "plain"), -1);
  EXPECT_EQ(theirs.call("replace", "idle", 4), 3);
  for (const char* limited : {"timed", "idle"}) {
    EXPECT_NEAR(theirs.call<double>("remainTimeToLive", limited), hour, hour / 10.0);
  }
}

TEST_F(JavaMapCache, CppReadsJavasEntriesAndLimits) {
  theirs.call("put", "plain", 1);
  theirs.call("put", "timed", 2, hour, java::millis);
  theirs.call("put", "idle", 3, 2 * hour, java::millis, hour, java::millis);
  theirs.call("expire", 5h);
  EXPECT_EQ(ours.read_all_map<Entries>(), (Entries{{"plain", 1}, {"timed", 2}, {"idle", 3}}));
  EXPECT_EQ(ours.size(), 3U);
  EXPECT_EQ(ours.remain_time_to_live("plain"), std::nullopt);
  for (const char* limited : {"timed", "idle"}) {
    EXPECT_LT(std::chrono::abs(ours.remain_time_to_live(limited).value() - 1h), 6min);
  }
}

TEST_F(JavaMapCache, BothKeepOneSizeBound) {
  ours.set_max_size(2, EvictionMode::lfu);
  EXPECT_FALSE(theirs.call<bool>("trySetMaxSize", 5));
  ours.put_all({{"a", 1}, {"b", 2}});
  theirs.call("get", "a");
  theirs.call("put", "c", 3);
  EXPECT_EQ(ours.read_all_map<Entries>(), (Entries{{"a", 1}, {"c", 3}}));
  ours.put("d", 4);
  EXPECT_EQ(theirs.call<Entries>("readAllMap"), (Entries{{"a", 1}, {"d", 4}}));
}

TEST_F(JavaMapCache, JavaHearsCppsEvents) {
  const java::Listener created = listen("EntryCreatedListener");
  const java::Listener updated = listen("EntryUpdatedListener");
  const java::Listener removed = listen("EntryRemovedListener");
  const java::Listener expired = listen("EntryExpiredListener");
  ours.fast_put("a", 1);
  EXPECT_EQ(next_event(created), java::list("a", 1, nullptr));
  ours.put("a", 2);
  EXPECT_EQ(next_event(updated), java::list("a", 2, 1));
  ours.remove("a");
  // Java gives a removed value as the old one, for its own removals too.
  EXPECT_EQ(next_event(removed), java::list("a", nullptr, 2));
  ours.put("b", 3, Ttl{1ms});
  EXPECT_EQ(next_event(expired), java::list("b", 3, nullptr));

  theirs.call("put", "c", 4);
  theirs.call("remove", "c");
  EXPECT_EQ(next_event(removed), java::list("c", nullptr, 4));
}

TEST_F(JavaMapCache, CppHearsJavasEvents) {
  const Collector<Json> events;
  const auto note = [&](const char* kind) {
    return [kind, add = events.adder()](auto... parts) { add(java::list(kind, parts...)); };
  };
  const Subscription created = ours.on_created(note("created"));
  const Subscription updated = ours.on_updated(note("updated"));
  const Subscription removed = ours.on_removed(note("removed"));
  const Subscription expired = ours.on_expired(note("expired"));
  theirs.call("put", "a", 1);
  theirs.call("put", "a", 2);
  theirs.call("remove", "a");
  theirs.call("put", "b", 3, instant, java::millis);

  const std::vector<Json> heard = events.first(5);
  EXPECT_EQ(std::set(heard.begin(), heard.end()),
            (std::set{java::list("created", "a", 1), java::list("updated", "a", 2, 1),
                      java::list("removed", "a", 2), java::list("created", "b", 3),
                      java::list("expired", "b", 3)}));
}

class JavaSetCache : public InteropTest {
 protected:
  RSetCache<std::string> ours{client, "cache"};
  java::Object theirs = redisson.get("getSetCache", "cache");
};

TEST_F(JavaSetCache, EachReadsWhatTheOtherWrote) {
  ours.add("our plain");
  ours.add("our timed", Ttl{1h});
  theirs.call("add", "their plain");
  theirs.call("add", "their timed", hour, java::millis);
  const std::set<std::string> all{"our plain", "our timed", "their plain", "their timed"};
  EXPECT_EQ(theirs.call<std::set<std::string>>("readAll"), all);
  EXPECT_EQ(theirs.call("size"), 4);
  const std::vector<std::string> read = ours.read_all();
  EXPECT_EQ(std::set(read.begin(), read.end()), all);
  EXPECT_EQ(ours.remain_time_to_live("their plain"), std::nullopt);
  EXPECT_GT(ours.remain_time_to_live("their timed").value(), 50min);
}

TEST_F(JavaSetCache, BothHearOfExpiredMembers) {
  const java::Listener java_hears = redisson.listener("SetExpiredListener");
  theirs.call("addListener", java_hears);
  const Collector<std::string> cpp_hears;
  const Subscription listening = ours.on_expired(cpp_hears.adder());
  ours.add("ours", Ttl{1ms});
  EXPECT_EQ(java_hears.next(soon).back(), "ours");
  theirs.call("add", "theirs", instant, java::millis);
  EXPECT_EQ(cpp_hears.first(2), (std::vector<std::string>{"ours", "theirs"}));
}

}  // namespace
}  // namespace redgrid::test
