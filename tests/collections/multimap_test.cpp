#include <map>
#include <string>
#include <type_traits>
#include <utility>

#include <redgrid/collections/multimap.hpp>

#include "collections/support.hpp"

namespace redgrid::test {
namespace {

using Entry = std::pair<int, int>;
using Entries = std::vector<Entry>;

template <class Map>
class Multimaps : public ObjectTest {
 protected:
  static constexpr bool unique = std::is_same_v<Map, RSetMultimap<int, int>>;

  // A set's values come in no order.
  static Ints normal(const Ints& values) { return unique ? sorted(values) : values; }

  static std::size_t add(Ints& model, const Ints& values) {
    const std::size_t before = model.size();
    for (const int value : values) {
      if (!unique || std::ranges::count(model, value) == 0) model.push_back(value);
    }
    return model.size() - before;
  }

  Map subject{client, "{m}a"};
};

using Both = ::testing::Types<RSetMultimap<int, int>, RListMultimap<int, int>>;
TYPED_TEST_SUITE(Multimaps, Both);

TYPED_TEST(Multimaps, BehaveLikeAStdMapOfVectors) {
  const auto& map = this->subject;
  Dice dice;
  std::map<int, Ints> model;
  for (int step = 0; step < steps / 2; ++step) {
    const int key = dice.below(4);
    const int value = dice.below(3);
    const Ints some = dice.values(2);
    Ints& values = model[key];
    const auto first = std::ranges::find(values, value);
    ASSERT_EQ(map.contains_entry(key, value), first != values.end());
    switch (dice.below(9)) {
      case 0:
        ASSERT_EQ(map.put_all(key, some), this->add(values, some));
        break;
      case 1:
        ASSERT_EQ(this->normal(map.replace_values(key, some)),
                  this->normal(std::exchange(values, {})));
        this->add(values, some);
        break;
      case 2:
        ASSERT_EQ(this->normal(map.remove_all(key)), this->normal(std::exchange(values, {})));
        break;
      case 3:
        ASSERT_EQ(map.fast_remove(key), !std::exchange(values, {}).empty());
        break;
      case 4:
      case 5:
        ASSERT_EQ(map.remove(key, value), first != values.end());
        if (first != values.end()) values.erase(first);
        break;
      default:
        ASSERT_EQ(map.put(key, value), this->add(values, {value}) == 1);
    }
    ASSERT_EQ(this->normal(map.get_all(key)), this->normal(values)) << "step " << step;
    ASSERT_EQ(map.count(key), values.size());
    ASSERT_EQ(map.contains_key(key), !values.empty());
    if (values.empty()) model.erase(key);

    Entries entries;
    for (const auto& [each, list] : model) {
      for (const int element : list) entries.emplace_back(each, element);
    }
    ASSERT_EQ(map.size(), entries.size());
    ASSERT_EQ(map.key_size(), model.size());
    ASSERT_EQ(map.contains_value(value), std::ranges::count(entries, value, &Entry::second) > 0);
    ASSERT_EQ(sorted<Entry>(map), sorted<Entry>(entries));
  }
}

TYPED_TEST(Multimaps, TakeAndIterateManyKeysAndManyValues) {
  const auto& map = this->subject;
  Entries all;
  Batch batch(this->client);
  for (const int key : first_ints(1500)) {
    const Ints values = first_ints(key == 7 ? many : key == 8 ? 1000 : 2);
    map.in(batch).put_all(key, values);
    for (const int value : values) all.emplace_back(key, value);
  }
  batch.execute();
  EXPECT_EQ(sorted<Entry>(map), all);
  EXPECT_EQ(sorted(map.read_all_keys()), first_ints(1500));

  Ints values;
  for (const Entry& entry : map.equal_range(7)) values.push_back(entry.second);
  EXPECT_EQ(this->normal(values), first_ints(many));

  EXPECT_EQ(map.fast_remove_all(first_ints(many)), 1500);
  EXPECT_TRUE(this->stored_keys().empty());
}

TYPED_TEST(Multimaps, ValuesThatOutliveTheIndexDoNotComeBack) {
  const auto& map = this->subject;
  map.put(1, 1);
  ASSERT_EQ(this->client.command("UNLINK", this->key(map.name())).integer(), 1);
  map.put(1, 2);
  EXPECT_EQ(map.size(), 1);
}

TYPED_TEST(Multimaps, ExpiryRenamingAndDeletionCoverTheValues) {
  const auto& map = this->subject;
  const auto expiring = [&] {
    return std::ranges::count_if(this->stored_keys(), [&](const std::string& name) {
      return this->client.command("PTTL", name).integer() > 0;
    });
  };
  map.put(1, 1);
  EXPECT_TRUE(map.expire(Ttl{1h}));
  map.put(2, 2);
  map.replace_values(1, {3});
  EXPECT_EQ(expiring(), 3);
  EXPECT_TRUE(map.remain_time_to_live());
  EXPECT_TRUE(map.clear_expire());
  EXPECT_EQ(expiring(), 0);

  const TypeParam other(this->client, "{m}b");
  other.put(9, 9);
  EXPECT_FALSE(map.renamenx("{m}b"));
  map.rename("{m}b");
  other.rename("{m}b");
  EXPECT_FALSE(map.exists());
  EXPECT_EQ(sorted<Entry>(other), (Entries{{1, 3}, {2, 2}}));
  EXPECT_EQ(this->stored_keys().size(), 3);
  EXPECT_TRUE(other.del());
  EXPECT_TRUE(this->stored_keys().empty());

  map.put(1, 1);
  EXPECT_TRUE(map.expire_at(std::chrono::system_clock::now() - 24h));
  other.put(1, 1);
  other.clear();
  EXPECT_TRUE(other.empty());
  EXPECT_TRUE(this->stored_keys().empty());
}

using MultimapErrors = ObjectTest;

TEST_F(MultimapErrors, NameTheKeyAndLeaveTheDataAlone) {
  RListMultimap<int, std::string>(client, "map").put(42, "junk");
  const RListMultimap<int, int> map(client, "map");
  EXPECT_TRUE(mentions(message_of([&] { return map.get_all(42); }), R"(at key "42")"));
  EXPECT_TRUE(mentions(message_of([&] { return map.begin(); }), R"(at key "42")"));
  EXPECT_FAILS(Errc::wrong_type, RSetMultimap<int, int>(client, "map").remove_all(42));
  EXPECT_EQ(map.count(42), 1);
}

}  // namespace
}  // namespace redgrid::test
