#include <functional>
#include <optional>
#include <string>

#include <redgrid/collections/list.hpp>

#include "collections/support.hpp"

namespace redgrid::test {
namespace {

class List : public ObjectTest {
 protected:
  RList<int> list{client, "list"};
};

TEST_F(List, BehavesLikeAStdVector) {
  Dice dice;
  Ints model;
  const auto index_at = [&](Ints::iterator place) {
    return static_cast<std::size_t>(place - model.begin());
  };
  for (int step = 0; step < steps; ++step) {
    const int value = dice.value();
    const Ints some = dice.values();
    const auto given = [&](int each) { return std::ranges::count(some, each) > 0; };
    const auto place = model.begin() + dice.below(static_cast<int>(model.size()) + 1);
    const std::size_t index = index_at(place);
    const auto there = place == model.end() ? std::nullopt : std::optional(*place);
    const auto first = std::ranges::find(model, value);
    const bool found = first != model.end();
    ASSERT_EQ(list.get(index), there);
    ASSERT_EQ(list.index_of(value), found ? std::optional(index_at(first)) : std::nullopt);
    switch (dice.below(14)) {
      case 0:
        list.add(value);
        list.add_all(some);
        model.push_back(value);
        model.insert(model.end(), some.begin(), some.end());
        break;
      case 1:
        list.add(index, value);
        model.insert(place, value);
        break;
      case 2:
        ASSERT_EQ(list.add_before(value, 1), found);
        if (found) model.insert(first, 1);
        break;
      case 3:
        ASSERT_EQ(list.add_after(value, 2), found);
        if (found) model.insert(first + 1, 2);
        break;
      case 4:
        if (!there) break;
        list.fast_set(index, -1);
        ASSERT_EQ(list.set(index, *place = value), -1);
        break;
      case 5:
        ASSERT_EQ(list.remove_at(index), there);
        if (there) model.erase(place);
        break;
      case 6:
        ASSERT_EQ(list.remove(value), found);
        if (found) model.erase(first);
        break;
      case 7:
        ASSERT_EQ(list.remove_all(some), std::erase_if(model, given));
        break;
      case 8:
        ASSERT_EQ(list.retain_all(some), std::erase_if(model, std::not_fn(given)));
        break;
      case 9:
        ASSERT_EQ(list.range(place - model.begin(), -1), Ints(place, model.end()));
        list.trim(place - model.begin(), -1);
        model.erase(model.begin(), place);
        break;
      default:
        list.add_all(index, some);
        model.insert(place, some.begin(), some.end());
    }
    ASSERT_EQ(list.read_all(), model) << "step " << step;
  }
}

TEST_F(List, FindsElementsFromEitherEnd) {
  list.add_all({5, 6, 5, 7});
  EXPECT_TRUE(list.contains(6));
  EXPECT_EQ(list.last_index_of(5), 2);
  EXPECT_EQ(list.async().last_index_of(8).get(), std::nullopt);
  EXPECT_EQ(list.size(), 4);
  list.clear();
  EXPECT_TRUE(list.empty());
}

TEST_F(List, AnIndexPastTheEndChangesNothing) {
  list.add(1);
  EXPECT_FAILS(Errc::invalid_argument, list.set(1, 2));
  EXPECT_FAILS(Errc::invalid_argument, list.fast_set(SIZE_MAX, 2));
  EXPECT_FAILS(Errc::invalid_argument, list.add(2, 2));
  EXPECT_FALSE(list.fast_remove_at(SIZE_MAX));
  EXPECT_EQ(list.read_all(), Ints{1});
}

TEST_F(List, MayHoldTheMarkerThatJavaRemovesWith) {
  const RList<std::string> words(client, "list");
  words.add_all({"DELETED_BY_REDISSON", "a", "b", "c"});
  EXPECT_TRUE(words.fast_remove_at(1));
  EXPECT_EQ(words.read_all(), (std::vector<std::string>{"DELETED_BY_REDISSON", "b", "c"}));
}

TEST_F(List, TakesAndIteratesManyElementsAndKeepsItsExpiry) {
  const Ints all = first_ints(many);
  list.add_all({-1, -2});
  list.expire(Ttl{1h});
  list.add_all(1, all);
  EXPECT_EQ(list.retain_all(all), 2);
  EXPECT_EQ(listed(list), all);
  EXPECT_TRUE(list.remain_time_to_live());
}

}  // namespace
}  // namespace redgrid::test
