#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include <redgrid/collections/set_cache.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

class SetCache : public ObjectTest {
 protected:
  RSetCache<int> cache{client, "cache"};
};

TEST_F(SetCache, AgreesWithAStdMap) {
  std::mt19937 random(1);
  std::map<int, bool> has_ttl;
  for (int step = 0; step < 800; ++step) {
    SCOPED_TRACE(step);
    const int member = static_cast<int>(random() % 8);
    const auto ttl = random() % 2 == 0 ? std::optional(Ttl{1h}) : std::nullopt;
    switch (random() % 5) {
      case 0:
        ASSERT_EQ(cache.add(member, ttl), has_ttl.insert_or_assign(member, ttl.has_value()).second);
        break;
      case 1:
        ASSERT_EQ(cache.add_if_absent(member, ttl), has_ttl.emplace(member, ttl).second);
        break;
      case 2:
        ASSERT_EQ(cache.remove(member), has_ttl.erase(member) == 1);
        break;
      case 3:
        ASSERT_EQ(cache.contains_all({member, 0}), has_ttl.contains(member) && has_ttl.contains(0));
        break;
      default:
        static_cast<void>(client.command("ZADD", key("cache"), "XX", 1, member));
        has_ttl.erase(member);
    }
    ASSERT_EQ(cache.contains(member), has_ttl.contains(member));
    ASSERT_EQ(cache.size(), has_ttl.size());
    std::map<int, bool> seen;
    for (const int each : cache) seen[each] = cache.remain_time_to_live(each).has_value();
    ASSERT_EQ(seen, has_ttl);
  }
}

TEST_F(SetCache, M3_AnUnsweptMemberIsAbsentToEveryMethod) {
  cache.add(2);
  // No sweep can come between the commands of an atomic batch.
  Batch batch(client, BatchMode::atomic);
  client.in(batch).command("ZADD", key("cache"), 1, 1);
  const auto in = cache.in(batch);
  auto contained = in.contains(1);
  auto size = in.size();
  auto all = in.read_all();
  auto page = in.scan();
  auto removed = in.remove(1);
  auto added = in.add_if_absent(1);
  batch.execute();

  EXPECT_FALSE(contained.get());
  EXPECT_EQ(size.get(), 1U);
  EXPECT_EQ(all.get(), std::vector{2});
  EXPECT_EQ(page.get().items, std::vector{2});
  EXPECT_FALSE(removed.get());
  EXPECT_TRUE(added.get());
}

TEST_F(SetCache, SweepsAndAnnouncesEachExpiredMemberOnce) {
  const Collector<int> expired;
  const Subscription listening = RSetCache<int>(connect(), "cache").on_expired(expired.adder());
  std::vector<int> many(1200);
  std::iota(many.begin(), many.end(), 0);
  cache.add(-1);
  EXPECT_EQ(cache.add_all(many, Ttl{20ms}), many.size());

  const std::vector<int> heard = expired.first(many.size());
  EXPECT_EQ(std::multiset(heard.begin(), heard.end()), std::multiset(many.begin(), many.end()));
  EXPECT_EQ(client.command("ZCARD", key("cache")).integer(), 1);
  EXPECT_EQ(cache.remove_all({-1, 0}), 1U);
  EXPECT_TRUE(cache.empty());
}

TEST_F(SetCache, RefusesATimeToLiveOfZero) {
  EXPECT_FAILS(Errc::invalid_argument, cache.add(1, Ttl{0s}));
  EXPECT_FALSE(cache.exists());
}

}  // namespace
}  // namespace redgrid::test
