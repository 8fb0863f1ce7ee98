#include <functional>
#include <set>

#include <redgrid/collections/set.hpp>

#include "collections/support.hpp"

namespace redgrid::test {
namespace {

class Set : public ObjectTest {
 protected:
  RSet<int> set{client, "{s}a"};
  RSet<int> other{client, "{s}b"};
};

TEST_F(Set, BehavesLikeAStdSet) {
  Dice dice;
  std::set<int> model;
  const auto in_model = [&](int member) { return model.contains(member); };
  for (int step = 0; step < steps; ++step) {
    const int member = dice.value();
    const Ints some = dice.values();
    const auto given = [&](int each) { return std::ranges::count(some, each) > 0; };
    const std::size_t before = model.size();
    switch (dice.below(12)) {
      case 0:
        ASSERT_EQ(set.remove(member), model.erase(member) == 1);
        break;
      case 1:
        ASSERT_EQ(set.remove_all(some), std::erase_if(model, given));
        break;
      case 2:
        ASSERT_EQ(set.retain_all(some), std::erase_if(model, std::not_fn(given)));
        break;
      case 3:
        ASSERT_EQ(set.try_add(some), std::ranges::none_of(some, in_model));
        if (std::ranges::none_of(some, in_model)) model.insert(some.begin(), some.end());
        break;
      case 4:
        ASSERT_EQ(set.contains(member), in_model(member));
        ASSERT_EQ(set.contains_all(some), std::ranges::all_of(some, in_model));
        ASSERT_EQ(set.size(), before);
        ASSERT_EQ(set.empty(), model.empty());
        break;
      case 5:
        ASSERT_EQ(model.erase(set.remove_random().value_or(-1)), std::min<std::size_t>(before, 1));
        break;
      case 6:
        for (const int popped : set.remove_random(some.size())) ASSERT_EQ(model.erase(popped), 1);
        ASSERT_EQ(before - model.size(), std::min(before, some.size()));
        break;
      case 7:
        ASSERT_EQ(in_model(set.random().value_or(-1)), before > 0);
        ASSERT_EQ(sorted(set.random(SIZE_MAX)), listed(model));
        break;
      case 8:
        ASSERT_EQ(set.add(member), model.insert(member).second);
        break;
      default:
        model.insert(some.begin(), some.end());
        ASSERT_EQ(set.add_all(some), model.size() - before);
    }
    ASSERT_EQ(sorted(set.read_all()), listed(model)) << "step " << step;
  }
}

TEST_F(Set, CombinesWithOtherSets) {
  set.add_all({1, 2, 3});
  other.add_all({3, 4});
  EXPECT_EQ(sorted(set.read_union({"{s}b"})), (Ints{1, 2, 3, 4}));
  EXPECT_EQ(set.read_intersection({"{s}b"}), Ints{3});
  EXPECT_EQ(sorted(set.read_diff({"{s}b"})), (Ints{1, 2}));

  const RSet<int> result(client, "{s}c");
  EXPECT_EQ(result.store_union({"{s}a", "{s}b"}), 4);
  EXPECT_EQ(result.store_intersection({"{s}a", "{s}b"}), 1);
  EXPECT_EQ(result.store_diff({"{s}b", "{s}a"}), 1);
  EXPECT_FAILS(Errc::invalid_argument, result.store_union({}));
  EXPECT_TRUE(set.move("{s}c", 1));
  EXPECT_FALSE(set.move("{s}c", 1));
  EXPECT_EQ(sorted(result), (Ints{1, 4}));
}

TEST_F(Set, TakesAndIteratesManyMembers) {
  const Ints all = first_ints(many);
  EXPECT_TRUE(set.try_add(all));
  EXPECT_TRUE(set.contains_all(all));
  EXPECT_LT(set.scan().items.size(), all.size());
  EXPECT_EQ(sorted(set), all);
  EXPECT_EQ(sorted(set.remove_random(SIZE_MAX)), all);
  EXPECT_EQ(set.add_all(all), many);
  EXPECT_EQ(set.retain_all({7}), many - 1);
  set.clear();
  EXPECT_FALSE(set.exists());
}

TEST_F(Set, MergedLookupsGetTheirOwnAnswers) {
  Batch batch(client);
  auto added = set.in(batch).add(1);
  auto absent = set.in(batch).contains(2);
  auto present = set.in(batch).contains(1);
  batch.execute();
  EXPECT_TRUE(added.get());
  EXPECT_FALSE(absent.get());
  EXPECT_TRUE(present.get());
}

TEST_F(Set, PoppedMembersThatNobodyGetsGoBack) {
  set.add_all(first_ints(2500));
  set.async().remove_random(2000).wait();
  EXPECT_TRUE(eventually([&] { return set.size() == 2500; }));

  client.command("SADD", key("{s}b"), "junk");
  EXPECT_FAILS(Errc::decode_failed, other.remove_random());
  EXPECT_TRUE(eventually([&] { return other.size() == 1; }));
}

}  // namespace
}  // namespace redgrid::test
