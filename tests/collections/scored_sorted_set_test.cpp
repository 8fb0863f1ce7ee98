#include <chrono>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <redgrid/collections/scored_sorted_set.hpp>

#include "collections/support.hpp"

namespace redgrid::test {
namespace {

using Scored = ScoredEntry<int>;
using Ranking = std::vector<Scored>;
using Model = std::map<int, double>;
using Limits = std::numeric_limits<double>;

Ranking in_order(const Model& model) {
  Ranking entries;
  for (const auto& [member, score] : model) entries.push_back({member, score});
  std::sort(entries.begin(), entries.end(), [](const Scored& a, const Scored& b) {
    return std::pair(a.score, std::to_string(a.value)) <
           std::pair(b.score, std::to_string(b.value));
  });
  return entries;
}

std::optional<std::size_t> rank_in(const Model& model, int member) {
  const Ranking entries = in_order(model);
  if (!model.contains(member)) return std::nullopt;
  return std::ranges::find(entries, member, &Scored::value) - entries.begin();
}

class ScoredSortedSet : public ObjectTest {
 protected:
  RScoredSortedSet<int> set{client, "scores"};
};

TEST_F(ScoredSortedSet, BehavesLikeAStdMapOfScores) {
  Dice dice;
  Model model;
  for (int step = 0; step < steps; ++step) {
    const int member = dice.value();
    const double score = dice.below(9) / 2.0 - 2;
    const bool absent = !model.contains(member);
    const auto limit = static_cast<std::size_t>(dice.below(3));
    const auto within = [&](double each) { return each > score && each <= score + 1; };
    const ScoreRange range(excluding(score), score + 1);
    Ranking entries = in_order(model);
    ASSERT_EQ(set.entry_range(0, -1), entries) << "step " << step;
    ASSERT_EQ(set.rank(member), rank_in(model, member));
    switch (dice.below(13)) {
      case 0:
        ASSERT_EQ(set.add_if_absent(score, member), model.emplace(member, score).second);
        break;
      case 1:
        ASSERT_EQ(set.add_if_exists(score, member),
                  !absent && std::exchange(model[member], score) != score);
        break;
      case 2:
        ASSERT_EQ(set.add_if_greater(score, member), absent || score > model[member]);
        model[member] = absent ? score : std::max(score, model[member]);
        break;
      case 3:
        ASSERT_EQ(set.add_if_less(score, member), absent || score < model[member]);
        model[member] = absent ? score : std::min(score, model[member]);
        break;
      case 4:
        ASSERT_EQ(set.add_score(member, score), model[member] += score);
        break;
      case 5:
        model[member] += score;
        ASSERT_EQ(set.add_score_and_get_rank(member, score), rank_in(model, member));
        break;
      case 6:
        ASSERT_EQ(set.get_score(member), absent ? std::nullopt : std::optional(model[member]));
        ASSERT_EQ(set.remove(member), model.erase(member) == 1);
        break;
      case 7:
        entries.resize(std::min(limit, entries.size()));
        ASSERT_EQ(set.poll_first(limit), entries);
        for (const Scored& entry : entries) model.erase(entry.value);
        break;
      case 8:
        ASSERT_EQ(set.poll_last(), entries.empty() ? std::nullopt : std::optional(entries.back()));
        if (!entries.empty()) model.erase(entries.back().value);
        break;
      case 9:
        std::erase_if(entries, [&](const Scored& entry) { return !within(entry.score); });
        ASSERT_EQ(set.count(range), entries.size());
        ASSERT_EQ(set.entry_range_reversed(range), Ranking(entries.rbegin(), entries.rend()));
        ASSERT_EQ(set.remove_range_by_score(range), entries.size());
        for (const Scored& entry : entries) model.erase(entry.value);
        break;
      default:
        ASSERT_EQ(set.add(score, member), model.insert_or_assign(member, score).second);
    }
  }
}

TEST_F(ScoredSortedSet, ServesAsALeaderboard) {
  EXPECT_EQ(set.first(), std::nullopt);
  EXPECT_EQ(set.add_all({{1, 10}, {2, 20}, {3, 30}}), 3);
  EXPECT_EQ(set.add_and_get_rank(15, 4), 1);
  EXPECT_EQ(set.add_and_get_rev_rank(40, 4), 0);
  EXPECT_EQ(set.add_score_and_get_rev_rank(1, 25), 1);
  EXPECT_EQ(set.rev_rank(2), 3);
  EXPECT_EQ(set.read_all(), (Ints{2, 3, 1, 4}));
  EXPECT_EQ(set.value_range_reversed(0, 1), (Ints{4, 1}));
  EXPECT_EQ(set.entry_range_reversed(0, 0), (Ranking{{4, 40}}));
  EXPECT_EQ(set.value_range(ScoreRange::from(30), 1, 1), Ints{1});
  EXPECT_EQ(set.value_range_reversed(ScoreRange::up_to(excluding(35))), (Ints{3, 2}));
  EXPECT_EQ(set.entry_range({20, 20}), (Ranking{{2, 20}}));
  EXPECT_EQ(set.first(), (Scored{2, 20}));
  EXPECT_EQ(set.last(), (Scored{4, 40}));
  EXPECT_EQ(set.remove_range_by_rank(0, -4), 1);
  EXPECT_EQ(set.remove_all({2, 3}), 1);
  EXPECT_TRUE(set.contains(1));
  EXPECT_EQ(set.poll_last(5), (Ranking{{4, 40}, {1, 35}}));
  EXPECT_TRUE(set.empty());
}

TEST_F(ScoredSortedSet, KeepsEveryScoreExactlyAndRefusesNan) {
  for (const double score : {0.1, -1e-300, 9007199254740993.0, Limits::lowest(), Limits::min(),
                             Limits::infinity(), -Limits::infinity()}) {
    set.add(score, 1);
    EXPECT_EQ(set.get_score(1), score);
    EXPECT_EQ(set.poll_first(), (Scored{1, score}));
  }
  EXPECT_FAILS(Errc::invalid_argument, set.add_all({{1, 1}, {2, Limits::quiet_NaN()}}));
  EXPECT_FALSE(set.exists());
}

TEST_F(ScoredSortedSet, TakesManyEntriesAndIteratesInOrder) {
  Ranking all;
  for (const int member : first_ints(many)) all.push_back({member, member / 4.0});
  EXPECT_EQ(set.add_all(all), many);
  EXPECT_EQ(listed<Scored>(set), all);

  Model scanned;
  Page<Scored> page;
  do {
    page = set.scan(page.next);
    for (const auto& [member, score] : page.items) scanned[member] = score;
  } while (!page.last());
  EXPECT_EQ(in_order(scanned), all);

  set.async().poll_last(2500).wait();
  EXPECT_TRUE(eventually([&] { return set.size() == many; }));
  EXPECT_EQ(set.poll_first(SIZE_MAX), all);
}

TEST_F(ScoredSortedSet, APoppedEntryThatCannotBeDecodedGoesBack) {
  const RScoredSortedSet<std::string> words(client, "scores");
  words.add_all({{"1", 1}, {"junk", 2.5}});
  EXPECT_FAILS(Errc::decode_failed, set.poll_first(2));
  EXPECT_TRUE(eventually([&] { return words.get_score("junk") == 2.5; }));
  EXPECT_EQ(set.get_score(1), 1);
}

TEST_F(ScoredSortedSet, CombinesWithOtherSets) {
  const RScoredSortedSet<int> a(client, "{s}a");
  const RScoredSortedSet<int> out(client, "{s}out");
  a.add_all({{1, 1}, {2, 5}});
  RScoredSortedSet<int>(client, "{s}b").add_all({{2, 2}, {3, 3}});
  EXPECT_EQ(a.read_union({"{s}b"}), (Ranking{{1, 1}, {3, 3}, {2, 7}}));
  EXPECT_EQ(a.read_union({}), (Ranking{{1, 1}, {2, 5}}));
  EXPECT_EQ(a.read_intersection({"{s}b"}, Aggregate::min), (Ranking{{2, 2}}));
  EXPECT_EQ(a.read_intersection({"{s}b"}, {Aggregate::max, {0.5, 2}}), (Ranking{{2, 4}}));
  EXPECT_EQ(a.read_diff({"{s}b", "{s}absent"}), (Ranking{{1, 1}}));

  out.add(9, 9);
  EXPECT_EQ(out.store_union({"{s}a", "{s}b"}, {Aggregate::sum, {1, -1}}), 3);
  EXPECT_EQ(out.entry_range(0, -1), (Ranking{{3, -3}, {1, 1}, {2, 3}}));
  EXPECT_EQ(out.store_intersection({"{s}out", "{s}b"}), 2);
  Batch batch(client, BatchMode::atomic);
  auto stored = out.in(batch).store_diff({"{s}out", "{s}a"});
  auto left = out.in(batch).read_union({});
  batch.execute();
  EXPECT_EQ(stored.get(), 1);
  EXPECT_EQ(left.get(), (Ranking{{3, 0}}));

  EXPECT_FAILS(Errc::invalid_argument, out.store_union({}));
  EXPECT_FAILS(Errc::invalid_argument, a.read_union({"{s}b"}, {Aggregate::sum, {1}}));
  EXPECT_FAILS(Errc::invalid_argument, a.read_union({}, {Aggregate::sum, {Limits::quiet_NaN()}}));
}

TEST_F(ScoredSortedSet, WaitsForAnEntryAtEitherEnd) {
  EXPECT_EQ(set.poll_first(0s), std::nullopt);
  const auto began = std::chrono::steady_clock::now();
  EXPECT_EQ(set.poll_last(20ms), std::nullopt);
  EXPECT_TRUE(std::chrono::steady_clock::now() - began >= 20ms);

  auto lowest = set.async().take_first();
  auto highest = set.async().poll_last(1min);
  EXPECT_FALSE(eventually([&] { return lowest.ready() || highest.ready(); }, 20ms));
  set.add_all({{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}});
  EXPECT_EQ(lowest.get(), (Scored{1, 1}));
  EXPECT_EQ(highest.get(), (Scored{5, 5}));
  EXPECT_EQ(set.take_last(), (Scored{4, 4}));
  EXPECT_EQ(set.poll_first(1min), (Scored{2, 2}));
}

TEST_F(ScoredSortedSet, Q1_ATakeThatIsCancelledDroppedOrUnreadableLosesNothing) {
  auto idle = set.async().take_first();
  idle.cancel();
  EXPECT_FAILS(Errc::cancelled, idle.get());
  for (int member = 0; member < 30; ++member) {
    set.async().add(1, member);
    auto take = set.async().take_first();
    take.cancel();
    const Result<Scored> taken = take.result();
    ASSERT_EQ(taken ? *taken : set.poll_first(20s), (Scored{member, 1}));
  }

  set.add(0.5, 7);
  set.async().take_first().wait();
  EXPECT_EQ(set.poll_first(20s), (Scored{7, 0.5}));

  const RScoredSortedSet<std::string> texts(client, "scores");
  texts.add(2, "junk");
  EXPECT_FAILS(Errc::decode_failed, set.take_last());
  EXPECT_TRUE(eventually([&] { return texts.get_score("junk") == 2; }));
}

}  // namespace
}  // namespace redgrid::test
