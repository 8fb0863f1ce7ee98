#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/collections/local_cached_map.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Cached = RLocalCachedMap<std::string, int>;
using Model = std::map<std::string, int>;
using Keys = std::set<std::string>;

constexpr LocalCacheOptions updating{.sync_strategy = SyncStrategy::update};

Keys keys_of(const Cached& map) {
  const std::vector<std::string> keys = map.cached_keys();
  return {keys.begin(), keys.end()};
}

class LocalCache : public ObjectTest {
 protected:
  // A map whose cache is subscribed.
  static Cached listening(const Client& owner, const LocalCacheOptions& options = {}) {
    Cached map(owner, "{a}map", options);
    map.preload_cache();
    return map;
  }

  // Writes to it tell no cache, and so show where a value comes from.
  RMap<std::string, int> stored{client, "{a}map"};
};

TEST_F(LocalCache, ReadsByKeyComeFromMemoryThroughAnyHandle) {
  stored.put_all({{"a", 1}, {"b", 2}});
  listening(client);
  stored.clear();
  stored.fast_put("c", 3);

  const Cached map(client, "{a}map");
  EXPECT_EQ(map.get("a"), 1);
  EXPECT_EQ(map.async().get("a").get(), 1);
  EXPECT_EQ(map.with_timeout(5s).get_or_default("b", 0), 2);
  EXPECT_EQ(map.get_or_default("d", 4), 4);
  EXPECT_TRUE(map.contains("b"));
  EXPECT_FALSE(map.contains("d"));
  EXPECT_EQ(map.get_all<Model>({"a", "c", "d", "c"}), (Model{{"a", 1}, {"c", 3}}));
  EXPECT_EQ(keys_of(map), (Keys{"a", "b", "c"}));
  EXPECT_EQ((RLocalCachedMap<std::string, std::string>(client, "{a}map").get("a")), "1");
  EXPECT_EQ(map.size(), 1);
  for (const auto& [name, value] : map) EXPECT_EQ(name, "c");
}

TEST_F(LocalCache, DecodesAValueOnce) {
  struct Counting {
    std::shared_ptr<std::atomic<int>> decodes = std::make_shared<std::atomic<int>>();
    [[nodiscard]] static std::string encode(int value) { return std::to_string(value); }
    [[nodiscard]] int decode(std::string_view bytes) const {
      ++*decodes;
      return std::stoi(std::string(bytes));
    }
  };
  stored.fast_put("a", 1);
  const Counting codec;
  const Cached map(client, "{a}map", codec);
  map.preload_cache();
  for (int i = 0; i < 5; ++i) EXPECT_EQ(map.get("a"), 1);
  EXPECT_EQ(*codec.decodes, 1);
}

TEST_F(LocalCache, AnUndecodableValueIsAnErrorAndStays) {
  RMap<std::string, std::string>(client, "{a}map").fast_put("a", "text");
  const Cached map = listening(client);
  EXPECT_TRUE(mentions(message_of([&] { return map.get("a"); }), "RLocalCachedMap"));
  auto later = map.async().get("a");
  EXPECT_FAILS(Errc::decode_failed, later.get());
  EXPECT_TRUE(stored.contains("a"));
  auto old = map.async().put_if_absent("a", 1);
  EXPECT_TRUE(mentions(message_of([&] { return old.get(); }), "at key \"a\""));
}

TEST_F(LocalCache, AnUpdateBringsItsValueAndARefusedWriteSaysNothing) {
  stored.fast_put("a", 1);
  const Cached reader = listening(client);
  const Cached writer(connect(), "{a}map", updating);
  EXPECT_EQ(writer.put_if_absent("a", 9), 1);
  writer.put_all({{"b", 2}, {"c", 3}});
  ASSERT_TRUE(eventually([&] { return keys_of(reader) == Keys{"a", "b", "c"}; }));
  stored.clear();
  EXPECT_EQ(reader.get_all<Model>({"a", "b", "c"}), (Model{{"a", 1}, {"b", 2}, {"c", 3}}));
}

TEST_F(LocalCache, ReadsItsOwnWritesWithoutWaitingForThem) {
  const auto map = listening(client, updating).async();
  std::vector<Future<std::optional<int>>> reads;
  for (int i = 0; i < 300; ++i) {
    map.fast_put("a", i);
    reads.push_back(map.get("a"));
    if (i % 7 == 0) reads.back().wait();
  }
  for (int i = 0; auto& read : reads) EXPECT_EQ(read.get(), i++);
}

TEST_F(LocalCache, ABatchReadsInOrderAndInvalidates) {
  stored.fast_put("a", 1);
  const Cached map = listening(client);
  const Cached other = listening(connect());
  Batch batch(client, BatchMode::atomic);
  auto old = map.in(batch).put("a", 2);
  auto read = map.in(batch).get("a");
  EXPECT_EQ(map.get("a"), 1);
  batch.execute();
  EXPECT_EQ(map.get("a"), 2);
  EXPECT_EQ(old.get(), 1);
  EXPECT_EQ(read.get(), 2);
  EXPECT_TRUE(eventually([&] { return other.get("a") == 2; }));
}

TEST_F(LocalCache, EvictsWhatHasNotBeenRead) {
  const Cached map = listening(client, {.cache_size = 3});
  stored.put_all({{"a", 1}, {"b", 2}, {"c", 3}, {"d", 4}});
  for (const char* name : {"a", "b", "c", "a", "d"}) EXPECT_TRUE(map.get(name));
  EXPECT_EQ(keys_of(map), (Keys{"a", "c", "d"}));
  EXPECT_EQ(keys_of(Cached(client, "{a}map", {.cache_bytes = 5})).size(), 2);
}

TEST_F(LocalCache, CopiesExpire) {
  for (const LocalCacheOptions& options : {LocalCacheOptions{.time_to_live = 30ms},  //
                                           LocalCacheOptions{.max_idle = 30ms}}) {
    stored.fast_put("a", 1);
    const Cached map = listening(connect(), options);
    stored.fast_put("a", 2);
    EXPECT_TRUE(eventually([&] { return keys_of(map).empty(); }));
    EXPECT_EQ(map.get("a"), 2);
  }
}

TEST_F(LocalCache, CopiesEndWithTheMap) {
  stored.fast_put("a", 1);
  const Cached map = listening(client);
  EXPECT_TRUE(Cached(connect(), "{a}map").expire(Ttl{150ms}));
  EXPECT_TRUE(eventually([&] { return !map.get("a"); }));
}

TEST_F(LocalCache, RenamingClearsBothNames) {
  const Cached target(client, "{a}target");
  RMap<std::string, int>(client, "{a}target").fast_put("a", 0);
  stored.fast_put("a", 1);
  const Cached far_target(connect(), "{a}target");
  target.preload_cache();
  far_target.preload_cache();
  const Cached map = listening(client);
  map.rename("{a}target");
  EXPECT_EQ(map.get("a"), std::nullopt);
  EXPECT_EQ(target.get("a"), 1);
  EXPECT_TRUE(eventually([&] { return far_target.get("a") == 1; }));
}

TEST_F(LocalCache, ClearsEveryCacheAndLeavesTheMap) {
  stored.fast_put("a", 1);
  const Cached map = listening(client);
  const Cached other = listening(connect());
  map.clear_local_cache();
  EXPECT_EQ(keys_of(map), Keys{});
  EXPECT_TRUE(eventually([&] { return keys_of(other).empty(); }));
  EXPECT_EQ(other.get("a"), 1);
}

TEST_F(LocalCache, OnlyCachesWithoutAHandleMakeRoom) {
  stored.fast_put("a", 1);
  listening(client);
  const Cached held(client, "held");
  RMap<std::string, int>(client, "held").fast_put("a", 1);
  held.preload_cache();
  for (int i = 0; i < 600; ++i) Cached(client, "other " + std::to_string(i));
  EXPECT_EQ(keys_of(Cached(client, "{a}map")), Keys{});
  EXPECT_EQ(keys_of(Cached(client, "held")), Keys{"a"});
}

TEST_F(LocalCache, BulkCallsOfAnySizeWork) {
  Model all;
  std::vector<std::string> names;
  for (int i = 0; i < 9000; ++i) all.emplace(names.emplace_back(std::to_string(i)), i);
  const Cached map = listening(client);
  map.put_all(all);
  EXPECT_EQ(map.get_all<Model>(names), all);
  EXPECT_EQ(map.fast_remove_all(names), all.size());
  EXPECT_EQ(map.get_all<Model>(names), Model{});
  EXPECT_EQ(map.get_all<Model>(Keys{}), Model{});
}

TEST_F(LocalCache, ServesNothingAfterShutdown) {
  stored.fast_put("a", 1);
  Client other = connect();
  const Cached map = listening(other);
  other.shutdown();
  EXPECT_FAILS(Errc::shut_down, map.get("a"));
  EXPECT_FAILS(Errc::shut_down, map.put("a", 2));
}

TEST_F(LocalCache, RacingClientsEndInAgreement) {
  const std::vector<Cached> maps{listening(client), listening(connect(), updating)};
  {
    std::vector<std::jthread> threads;
    for (std::size_t t = 0; t < 4; ++t) {
      threads.emplace_back([&map = maps[t % 2], t] {
        for (int i = 0; i < 150; ++i) {
          map.fast_put("shared", i * 4 + static_cast<int>(t));
          EXPECT_TRUE(map.get("shared"));
          const int sum = map.add_and_get("sum", 1);
          EXPECT_GE(map.get("sum"), sum);
        }
      });
    }
  }
  for (const Cached& map : maps) {
    EXPECT_TRUE(eventually(
        [&] { return map.get_all<Model>({"shared", "sum"}) == stored.read_all_map<Model>(); }));
  }
}

// Makes one random change to both, and checks its result.
void change(const Cached& map, Model& model, const std::string& name, std::mt19937& random) {
  const int value = static_cast<int>(random() % 4);
  const auto old = model.contains(name) ? std::optional(model[name]) : std::nullopt;
  const auto set_if = [&](bool condition) {
    if (condition) model[name] = value;
    return condition;
  };
  switch (random() % 12) {
    case 0:
      set_if(true);
      ASSERT_EQ(map.put(name, value), old);
      break;
    case 1:
      set_if(true);
      map.fast_put(name, value);
      break;
    case 2:
      set_if(!old);
      ASSERT_EQ(map.put_if_absent(name, value), old);
      break;
    case 3:
      ASSERT_EQ(map.fast_put_if_absent(name, value), set_if(!old));
      break;
    case 4:
      set_if(old.has_value());
      ASSERT_EQ(map.replace(name, value), old);
      break;
    case 5:
      ASSERT_EQ(map.replace(name, 1, value), set_if(old == 1));
      break;
    case 6:
      model.erase(name);
      ASSERT_EQ(map.remove(name), old);
      break;
    case 7:
      ASSERT_EQ(map.remove(name, value), old == value && model.erase(name) == 1);
      break;
    case 8:
      ASSERT_EQ(map.fast_remove(name), model.erase(name) == 1);
      break;
    case 9:
      ASSERT_EQ(map.add_and_get(name, value), model[name] += value);
      break;
    case 10:
      ASSERT_EQ(map.merge(name, value, std::plus()), model[name] += value);
      break;
    default:
      if (value > 0) return;
      ASSERT_EQ(map.del(), !model.empty());
      model.clear();
  }
}

TEST_F(LocalCache, TwoClientsFollowAStdMap) {
  const std::vector<Cached> maps{listening(client), listening(connect(), updating)};
  const std::vector<std::string> names{"", "a", "b", std::string("\r\n\0", 3)};
  std::mt19937 random(2024);
  Model model;
  for (int step = 0; step < 600; ++step) {
    SCOPED_TRACE(step);
    const std::size_t writer = random() % 2;
    ASSERT_NO_FATAL_FAILURE(change(maps[writer], model, names[random() % names.size()], random));
    ASSERT_EQ(maps[writer].get_all<Model>(names), model);
    ASSERT_TRUE(eventually([&] { return maps[1 - writer].get_all<Model>(names) == model; }));
  }
}

}  // namespace
}  // namespace redgrid::test
