#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <ranges>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/collections/map_cache.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Cache = RMapCache<std::string, int>;
using Entries = std::map<std::string, int>;
using Lines = std::vector<std::string>;

class MapCache : public ObjectTest {
 protected:
  [[nodiscard]] Entries entries() const { return cache.read_all_map<Entries>(); }
  [[nodiscard]] Reply raw(const Lines& words) const { return client.command(words); }
  [[nodiscard]] std::string side_key(const std::string& prefix) const {
    return prefix + ":{" + key("cache") + "}";
  }
  /// Puts a deadline in the past, behind the sweeper's back.
  void backdate(const std::string& entry, const std::string& index = "timeout") const {
    static_cast<void>(raw({"ZADD", side_key("redisson__" + index + "__set"), "XX", "1", entry}));
  }

  static auto note_in(const Collector<std::string>& events) {
    return [add = events.adder()](std::string line, auto... values) {
      ((line += ' ' + std::to_string(values)), ...);
      add(line);
    };
  }

  Cache cache{client, "cache"};
};

TEST_F(MapCache, AgreesWithAStdMap) {
  for (const unsigned seed : {1U, 2U}) {
    SCOPED_TRACE(seed);
    cache.del();
    // A bound that is never reached sends writes down the other path.
    if (seed == 2) cache.set_max_size(100);
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    Entries model;
    std::map<std::string, bool> mortal;
    for (int step = 0; step < 700; ++step) {
      SCOPED_TRACE(step);
      const std::string k = "k" + std::to_string(below(8));
      const int v = below(3);
      const auto old = model.contains(k) ? std::optional(model[k]) : std::nullopt;
      const auto set = [&](bool with_ttl) {
        model[k] = v;
        mortal[k] = with_ttl;
      };
      switch (below(13)) {
        case 0:
          ASSERT_EQ(cache.put(k, v), old);
          set(false);
          break;
        case 1:
          ASSERT_EQ(cache.put(k, v, Ttl{1h}, MaxIdle{1h}), old);
          set(true);
          break;
        case 2:
          cache.fast_put(k, v, Ttl{1h});
          set(true);
          break;
        case 3:
          cache.fast_put(k, v);
          set(false);
          break;
        case 4:
          ASSERT_EQ(cache.put_if_absent(k, v), old);
          if (!old) set(false);
          break;
        case 5:
          ASSERT_EQ(cache.replace(k, v), old);
          if (old) model[k] = v;
          break;
        case 6:
          ASSERT_EQ(cache.replace(k, 1, v), old == 1);
          if (old == 1) model[k] = v;
          break;
        case 7:
          ASSERT_EQ(cache.remove(k), old);
          model.erase(k);
          break;
        case 8:
          ASSERT_EQ(cache.remove(k, v), old == v);
          if (old == v) model.erase(k);
          break;
        case 9:
          ASSERT_EQ(cache.expire_entry(k, Ttl{1h}), old.has_value());
          mortal[k] = true;
          break;
        case 10:
          ASSERT_EQ(cache.remain_time_to_live(k).has_value(), old && mortal[k]);
          ASSERT_EQ(cache.contains_value(v), std::ranges::count(model | std::views::values, v) > 0);
          break;
        default:
          backdate(k);
          backdate(k, "idle");
          if (mortal[k]) model.erase(k);
      }
      ASSERT_EQ(cache.get(k), model.contains(k) ? std::optional(model[k]) : std::nullopt);
      ASSERT_EQ(cache.size(), model.size());
      ASSERT_EQ(entries(), model);
    }
  }
}

TEST_F(MapCache, M3_AnUnsweptEntryIsAbsentToEveryMethod) {
  cache.put_all({{"timed", 1}, {"idled", 1}, {"both", 1}}, Ttl{1h}, MaxIdle{1h});
  cache.fast_put("live", 2);
  // No sweep can come between the commands of an atomic batch.
  Batch batch(client, BatchMode::atomic);
  const auto commands = client.in(batch);
  commands.command("ZADD", side_key("redisson__timeout__set"), 1, "timed", 1, "both");
  commands.command("ZADD", side_key("redisson__idle__set"), 1, "idled", 1, "both");
  const auto in = cache.in(batch);
  auto size = in.size();
  auto page = in.scan();
  auto found = in.get_all<Entries>({"timed", "idled", "both", "live"});
  auto keys = in.read_all_keys();
  auto values = in.read_all_values();
  std::vector<Future<bool>> refusals;
  for (const std::string gone : {"timed", "idled", "both"}) {
    refusals.push_back(in.contains(gone));
    refusals.push_back(in.fast_replace(gone, 3));
    refusals.push_back(in.replace(gone, 1, 3));
    refusals.push_back(in.fast_remove(gone));
    refusals.push_back(in.expire_entry(gone));
  }
  refusals.push_back(in.contains_value(1));
  auto stored = commands.command("HLEN", key("cache"));
  auto reborn = in.fast_put_if_absent("both", 4);
  batch.execute();

  EXPECT_EQ(stored.get().integer(), 4);
  EXPECT_EQ(size.get(), 1U);
  EXPECT_EQ(page.get().items.size(), 1U);
  EXPECT_EQ(found.get(), (Entries{{"live", 2}}));
  EXPECT_EQ(keys.get(), Lines{"live"});
  EXPECT_EQ(values.get(), std::vector{2});
  for (auto& refusal : refusals) EXPECT_FALSE(refusal.get());
  EXPECT_TRUE(reborn.get());
  EXPECT_EQ(cache.get("both"), 4);
}

TEST_F(MapCache, ReadingRestartsTheIdleTime) {
  cache.fast_put("a", 1, MaxIdle{1h});
  const std::string idles = side_key("redisson__idle__set");
  static_cast<void>(raw({"ZINCRBY", idles, "-1800000", "a"}));
  EXPECT_EQ(cache.get_with_ttl_only("a"), 1);
  EXPECT_LE(cache.remain_time_to_live("a").value(), 30min);
  EXPECT_EQ(cache.get_or_default("a", 0), 1);
  EXPECT_GT(cache.remain_time_to_live("a").value(), 50min);
}

TEST_F(MapCache, AnnouncesEachKindOfEvent) {
  const Collector<std::string> created;
  const Collector<std::string> updated;
  const Collector<std::string> removed;
  const Collector<std::string> expired;
  const Cache other(connect(), "cache");
  const Subscription on_created = other.on_created(note_in(created));
  const Subscription on_updated = other.on_updated(note_in(updated));
  const Subscription on_removed = other.on_removed(note_in(removed));
  const Subscription on_expired = other.async().on_expired(note_in(expired)).get();

  cache.fast_put("a", 1);
  cache.put("a", 2);
  cache.replace("a", 3);
  cache.fast_remove_all({"a", "b"});
  cache.put("b", 4, Ttl{1h});
  backdate("b");
  cache.fast_put("b", 5, MaxIdle{1ms});

  EXPECT_EQ(created.first(3), (Lines{"a 1", "b 4", "b 5"}));
  EXPECT_EQ(updated.first(2), (Lines{"a 2 1", "a 3 2"}));
  EXPECT_EQ(removed.first(1), Lines{"a 3"});
  EXPECT_EQ(expired.first(2), (Lines{"b 4", "b 5"}));
}

TEST_F(MapCache, AListenerSweepsWhatAVanishedWriterLeft) {
  const Collector<std::string> expired;
  const Subscription listening = cache.on_expired(note_in(expired));
  // Past the looks that follow any use.
  std::this_thread::sleep_for(2200ms);
  Cache(connect(), "cache").fast_put("a", 1, Ttl{10ms});
  EXPECT_EQ(expired.first(1), Lines{"a 1"});
}

TEST_F(MapCache, LruEvictsTheLeastRecentlyUsed) {
  const Collector<std::string> removed;
  const Subscription listening = cache.on_removed(note_in(removed));
  EXPECT_TRUE(cache.try_set_max_size(3));
  EXPECT_FALSE(cache.try_set_max_size(9));
  cache.put_all({{"c", 1}, {"b", 2}, {"a", 3}});
  EXPECT_EQ(cache.get("c"), 1);
  cache.put("a", 4, Ttl{1h});
  EXPECT_EQ(cache.size(), 3U);
  cache.fast_put("d", 5);
  EXPECT_EQ(entries(), (Entries{{"a", 4}, {"c", 1}, {"d", 5}}));
  EXPECT_EQ(removed.first(1), Lines{"b 2"});
}

TEST_F(MapCache, ARefilledCacheKeepsItsBound) {
  cache.set_max_size(2);
  EXPECT_FALSE(cache.expire(Ttl{1h}));
  cache.fast_put("a", 1);
  EXPECT_EQ(raw({"PTTL", "{" + key("cache") + "}:redisson_options"}).integer(), -1);
}

TEST_F(MapCache, LfuEvictsTheLeastUsedButNotTheNewcomer) {
  cache.set_max_size(2, EvictionMode::lfu);
  cache.put_all({{"a", 1}, {"b", 2}});
  for (const char* used : {"a", "a", "b"}) EXPECT_TRUE(cache.get(used));
  cache.fast_put("c", 3);
  EXPECT_EQ(entries(), (Entries{{"a", 1}, {"c", 3}}));
}

TEST_F(MapCache, AnExpiredEntryMakesRoomBeforeALiveOne) {
  cache.set_max_size(2);
  cache.put_all({{"a", 1}, {"b", 2}}, Ttl{1h});
  backdate("b");
  cache.fast_put("c", 3);
  EXPECT_EQ(entries(), (Entries{{"a", 1}, {"c", 3}}));
}

TEST_F(MapCache, ALaterBoundTrimsWhatIsThere) {
  for (int i = 0; i < 200; ++i) cache.fast_put(std::to_string(i), i);
  cache.set_max_size(5);
  cache.fast_put("new", 1);
  EXPECT_TRUE(eventually([&] { return cache.size() == 5; }));
}

TEST_F(MapCache, BulkCallsPassLuasLimitsAndAreSweptInSlices) {
  Entries many;
  for (int i = 0; i < 9000; ++i) many[std::to_string(i)] = i;
  cache.put_all(many, Ttl{1h});
  EXPECT_EQ(cache.get_all<Entries>(many | std::views::keys), many);
  Entries seen;
  for (const auto& entry : cache) seen.insert(entry);
  EXPECT_EQ(seen, many);
  cache.put_all(many, Ttl{1ms}, MaxIdle{1h});
  EXPECT_TRUE(eventually([&] { return stored_keys().empty(); }, 30s));
}

TEST_F(MapCache, MergedCallsGetTheirOwnAnswers) {
  std::vector<Future<std::optional<int>>> answers;
  for (int i = 0; i < 50; ++i) answers.push_back(cache.async().put("a", i, Ttl{1h}));
  for (int i = 0; i < 50; ++i) answers.push_back(cache.async().get(i % 2 == 0 ? "none" : "a"));
  for (std::size_t i = 0; i < 50; ++i) {
    EXPECT_EQ(answers[i].get().value_or(-1), static_cast<int>(i) - 1);
    EXPECT_EQ(answers[50 + i].get().value_or(-1), i % 2 == 0 ? -1 : 49);
  }
}

TEST_F(MapCache, ComputeGivesLimitsOnlyToANewEntry) {
  EXPECT_EQ(cache.compute_if_absent("a", [] { return 1; }, Ttl{1h}), 1);
  EXPECT_EQ(cache.compute_if_absent("a", [] { return 2; }), 1);
  EXPECT_EQ(cache.merge("a", 4, std::plus(), Ttl{1min}), 5);
  EXPECT_GT(cache.remain_time_to_live("a").value(), 50min);
  EXPECT_EQ(cache.compute("a", [](std::optional<int>) { return std::nullopt; }), std::nullopt);
  EXPECT_TRUE(cache.empty());
}

TEST_F(MapCache, ConcurrentMergesLoseNoUpdate) {
  std::vector<Future<std::optional<int>>> merges;
  for (int i = 0; i < 20; ++i) merges.push_back(cache.async().merge("a", 1, std::plus(), Ttl{1h}));
  for (auto& merge : merges) merge.get();
  EXPECT_EQ(cache.get("a"), 20);
}

TEST_F(MapCache, AnUndecodableValueIsNamedAndStays) {
  const RMapCache<std::string, std::string> texts(client, "cache");
  texts.fast_put("odd one", "text");
  EXPECT_TRUE(mentions(message_of([&] { return cache.get("odd one"); }), "odd one"));
  EXPECT_TRUE(
      mentions(message_of([&] { return cache.get_all<Entries>({"a", "odd one"}); }), "odd one"));
  EXPECT_EQ(texts.get("odd one"), "text");
}

TEST_F(MapCache, ClearKeepsTheBoundAndDelLeavesNothing) {
  cache.set_max_size(1);
  cache.put("a", 1, Ttl{1h}, MaxIdle{1h});
  cache.clear();
  EXPECT_EQ(stored_keys(), Lines{"{" + key("cache") + "}:redisson_options"});
  cache.put("a", 1, Ttl{1h}, MaxIdle{1h});
  EXPECT_TRUE(cache.del());
  EXPECT_EQ(stored_keys(), Lines{});
}

TEST_F(MapCache, RefusesBadInput) {
  EXPECT_FAILS(Errc::invalid_argument, cache.put("a", 1, Ttl{0s}));
  EXPECT_FAILS(Errc::invalid_argument, cache.fast_put("a", 1, MaxIdle{-1s}));
  EXPECT_FAILS(Errc::invalid_argument, cache.set_max_size(std::size_t{1} << 40U));
  EXPECT_EQ(stored_keys(), Lines{});

  static_cast<void>(raw({"HSET", key("cache"), "a", "a value of a plain map"}));
  EXPECT_FAILS(Errc::wrong_type, cache.get("a"));
}

}  // namespace
}  // namespace redgrid::test
