#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <redgrid/collections/sharded_map.hpp>

#include "collections/support.hpp"

namespace redgrid::test {
namespace {

using Map = RShardedMap<int, int>;
using ShardedModel = std::map<int, int>;
using Entry = std::pair<int, int>;

class ShardedMap : public ObjectTest {
 protected:
  Map map{client, "map", Shards{5}};
};

TEST_F(ShardedMap, BehavesLikeAStdMap) {
  Dice dice;
  ShardedModel model;
  for (int step = 0; step < steps / 2; ++step) {
    const int id = dice.value();
    const Ints some = dice.values();
    const auto old = model.contains(id) ? std::optional(model[id]) : std::nullopt;
    const auto given = [&](const auto& entry) { return std::ranges::count(some, entry.first) > 0; };
    ShardedModel part;
    ASSERT_EQ(map.get(id), old);
    switch (dice.below(8)) {
      case 0:
        ASSERT_EQ(map.put(id, model[id] = step), old);
        break;
      case 1:
        ASSERT_EQ(map.put_if_absent(id, step), old);
        model.emplace(id, step);
        break;
      case 2:
        ASSERT_EQ(map.remove(id), old);
        model.erase(id);
        break;
      case 3:
        ASSERT_EQ(map.merge(id, 2, std::plus()), model[id] += 2);
        ASSERT_EQ(map.add_and_get(id, 3), model[id] += 3);
        break;
      case 4:
        ASSERT_EQ(map.fast_remove_all(some), std::erase_if(model, given));
        break;
      case 5:
        part = model;
        std::erase_if(part, std::not_fn(given));
        ASSERT_EQ(map.async().get_all<ShardedModel>(some).get(), part);
        break;
      default:
        for (const int each : some) part[each] = model[each] = step + each;
        map.put_all(part);
    }
    ASSERT_EQ(map.size(), model.size());
    ASSERT_EQ(sorted<Entry>(map), listed<Entry>(model)) << "step " << step;
  }
}

TEST_F(ShardedMap, ChangesOneKeyAsAMapDoes) {
  map.with_timeout(20s).fast_put(1, 10);
  EXPECT_TRUE(map.contains(1));
  EXPECT_EQ(map.replace(1, 11), 10);
  EXPECT_TRUE(map.replace(1, 11, 12));
  EXPECT_FALSE(map.remove(1, 11));
  EXPECT_EQ(map.compute(1, [](std::optional<int> old) { return *old + 1; }), 13);
  EXPECT_EQ(map.shard_of(1).value_size(1), 2);
  EXPECT_TRUE(map.fast_remove(1));
}

TEST_F(ShardedMap, SpreadsManyEntriesOverItsShards) {
  ShardedModel all;
  for (const int id : first_ints(many)) all[id] = -id;
  map.put_all(all);
  for (const int shard : first_ints(5)) {
    EXPECT_GT(client.command("HLEN", key("map:shard:" + std::to_string(shard))).integer(),
              many / 6);
  }
  EXPECT_EQ(map.get_all<ShardedModel>(first_ints(many + 10)), all);
  EXPECT_EQ(sorted<Entry>(map), listed<Entry>(all));

  map.clear();
  EXPECT_TRUE(map.empty());
  EXPECT_EQ(stored_keys(), std::vector{key("map")});
  map.del();
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(ShardedMap, PutsAKeyWhereTheLayoutSays) {
  const RShardedMap<std::string, int> words(client, "words");
  Batch batch(client);
  words.in(batch).fast_put("abc", 1);
  batch.execute();
  // The hash of "abc" begins with 0x0610392ec6557ad6, which is 22 modulo 64.
  EXPECT_EQ(client.command("GET", key("words")).text(), "64");
  EXPECT_EQ(client.command("HGET", key("words:shard:22"), "abc").text(), "1");
}

TEST_F(ShardedMap, ChecksTheNumberOfShards) {
  EXPECT_EQ(Map(connect(), "map").shard_count(), 5);
  EXPECT_TRUE(mentions(message_of([&] { return Map(client, "map", Shards{6}); }), "has 5 shards"));
  EXPECT_FAILS(Errc::invalid_argument, Map(client, "new", Shards{0}));
  EXPECT_FAILS(Errc::invalid_argument, Map(client, "new", Shards{16'385}));
  client.command("SET", key("text"), "5 junk");
  EXPECT_FAILS(Errc::wrong_type, Map(client, "text"));
}

TEST_F(ShardedMap, ReportsABadShardOrValue) {
  RShardedMap<int, std::string>(client, "map").fast_put(42, "junk");
  EXPECT_TRUE(mentions(message_of([&] { return map.get_all({1, 42}); }), R"(at key "42")"));
  client.command("SET", key("map:shard:3"), "text");
  EXPECT_FAILS(Errc::wrong_type, map.size());
}

}  // namespace
}  // namespace redgrid::test
