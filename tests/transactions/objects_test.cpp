#include <map>
#include <optional>
#include <string>
#include <vector>

#include <redgrid/collections/local_cached_map.hpp>
#include <redgrid/collections/map_cache.hpp>
#include <redgrid/collections/set.hpp>
#include <redgrid/collections/set_cache.hpp>
#include <redgrid/transactions/transaction.hpp>
#include <redgrid/values/bucket.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Entries = std::map<std::string, int>;

class TransactionalObjects : public ObjectTest {
 protected:
  const TransactionOptions patient{.timeout = 1min};
  Transaction tx{client, patient};
  Transaction next{client, patient};
  RBucket<int> bucket{client, "{t}bucket"};
  RMapCache<std::string, int> cache{client, "{t}cache"};
  RSetCache<int> recent{client, "{t}recent"};
};

TEST_F(TransactionalObjects, Bucket) {
  const auto inside = bucket.in(tx);
  EXPECT_FALSE(inside.set_if_exists(1));
  EXPECT_TRUE(inside.compare_and_set(std::nullopt, 2));
  EXPECT_FALSE(inside.set_if_absent(3));
  EXPECT_FALSE(inside.compare_and_set(3, 4));
  EXPECT_EQ(inside.get_and_delete(), 2);
  EXPECT_FALSE(inside.exists());
  inside.set(5, Ttl{1h});
  EXPECT_FALSE(bucket.exists());
  tx.commit();
  EXPECT_EQ(bucket.get(), 5);

  bucket.in(next).set_and_keep_ttl(6);
  next.commit();
  EXPECT_GT(bucket.remain_time_to_live(), 50min);
  EXPECT_EQ(run_transaction(client, [&](Transaction& t) { return bucket.in(t).get_and_set(7); }),
            6);
  EXPECT_EQ(bucket.remain_time_to_live(), std::nullopt);
  EXPECT_TRUE(run_transaction(client, [&](Transaction& t) { return bucket.in(t).del(); }));
  EXPECT_FALSE(bucket.exists());
}

TEST_F(TransactionalObjects, X3_ABucketOnAClusterNeedsAHashTag) {
  const RBucket<int> bare(client, "bare");
  const auto refusal =
      config.mode == Mode::cluster ? std::optional(Errc::invalid_argument) : std::nullopt;
  EXPECT_FAILS(refusal, bare.in(tx).set(1));
  EXPECT_FAILS(refusal, tx.commit());
  EXPECT_EQ(bare.exists(), !refusal);
}

TEST_F(TransactionalObjects, MapCache) {
  cache.put("kept", 1, Ttl{1h});
  cache.put("cleared", 1, Ttl{1h});
  cache.put("gone", 1, MaxIdle{1h});
  const auto inside = cache.in(tx);
  EXPECT_EQ(inside.replace("kept", 2), 1);
  EXPECT_EQ(inside.put("cleared", 2), 1);
  EXPECT_EQ(inside.remove("gone"), 1);
  inside.fast_put("idle", 1, MaxIdle{1h}, Ttl{2h});
  EXPECT_TRUE(inside.replace("idle", 1, 2));
  EXPECT_FALSE(cache.contains("idle"));
  EXPECT_EQ(inside.size(), 3);
  EXPECT_EQ(inside.read_all_map<Entries>(), (Entries{{"cleared", 2}, {"idle", 2}, {"kept", 2}}));
  tx.commit();

  for (const char* name : {"kept", "cleared", "idle"}) EXPECT_EQ(cache.get(name), 2);
  EXPECT_EQ(cache.size(), 3);
  EXPECT_GT(cache.remain_time_to_live("kept"), 50min);
  EXPECT_EQ(cache.remain_time_to_live("cleared"), std::nullopt);
  EXPECT_GT(cache.remain_time_to_live("idle"), 50min);
  EXPECT_LE(cache.remain_time_to_live("idle"), 1h);
  EXPECT_FAILS(Errc::invalid_argument, cache.in(next).put("a", 1, Ttl{0s}));
}

TEST_F(TransactionalObjects, CommittedEntriesAreSwept) {
  cache.in(tx).fast_put("a", 1, Ttl{20ms});
  recent.in(tx).add(1, Ttl{20ms});
  tx.commit();
  EXPECT_TRUE(eventually(
      [&] { return client.command("EXISTS", key("{t}cache"), key("{t}recent")).integer() == 0; }));
}

TEST_F(TransactionalObjects, AnEntryThatExpiresAfterItWasReadIsAConflict) {
  cache.put("a", 1);
  EXPECT_EQ(cache.in(tx).replace("a", 2), 1);
  cache.expire_entry("a", Ttl{1ms});
  ASSERT_TRUE(eventually([&] { return !cache.contains("a"); }));
  EXPECT_FAILS(Errc::conflict, tx.commit());
}

TEST_F(TransactionalObjects, APlainHashIsNoMapCache) {
  client.command("HSET", key("{t}cache"), "a", "plain");
  bucket.in(tx).set(1);
  cache.in(tx).fast_put("a", 1);
  EXPECT_FAILS(Errc::wrong_type, tx.commit());
  EXPECT_FALSE(bucket.exists());
}

TEST_F(TransactionalObjects, OneNameIsOneKindOfObject) {
  bucket.in(tx).set(1);
  EXPECT_FAILS(Errc::wrong_type, RSetCache<int>(client, "{t}bucket").in(tx).add(1));
}

TEST_F(TransactionalObjects, LocalCachedMap) {
  const RLocalCachedMap<std::string, int> ours(client, "{t}map", {.log_updates = true});
  const RLocalCachedMap<std::string, int> theirs(connect(), "{t}map");
  client.command("HSET", key("{t}map"), "a", 1);
  for (const auto& map : {ours, theirs}) {
    ASSERT_TRUE(eventually([&] { return map.get("a") && !map.cached_keys().empty(); }));
  }
  EXPECT_EQ(ours.in(tx).put("a", 2), 1);
  EXPECT_EQ(ours.get("a"), 1);
  tx.commit();
  EXPECT_EQ(ours.get("a"), 2);
  EXPECT_TRUE(eventually([&] { return theirs.get("a") == 2; }));
  EXPECT_EQ(client.command("ZCARD", "redisson__cache_updates_log:" + key("{t}map")).integer(), 1);
}

TEST_F(TransactionalObjects, Set) {
  const RSet<int> set(client, "{t}set");
  set.add_all({1, 2});
  EXPECT_FALSE(set.in(tx).add(1));
  EXPECT_TRUE(set.async().in(tx).add(3).get());
  EXPECT_EQ(set.in(tx).remove_all({2, 4}), 1);
  EXPECT_TRUE(set.in(tx).contains(3));
  EXPECT_FALSE(set.contains(3));
  EXPECT_EQ(set.in(tx).size(), 2);
  EXPECT_EQ(set.in(tx).read_all(), (std::vector{1, 3}));
  tx.commit();
  EXPECT_TRUE(set.contains_all({1, 3}));
  EXPECT_EQ(set.size(), 2);

  EXPECT_TRUE(set.in(next).add(5));
  set.add(5);
  EXPECT_FAILS(Errc::conflict, next.commit());
}

TEST_F(TransactionalObjects, SetCache) {
  recent.add_all({1, 2});
  const auto inside = recent.in(tx);
  EXPECT_EQ(inside.add_all({2, 3, 3}, Ttl{1h}), 1);
  EXPECT_TRUE(inside.remove(1));
  EXPECT_FALSE(inside.contains(1));
  EXPECT_TRUE(recent.contains(1));
  EXPECT_EQ(inside.async().size().get(), 2);
  EXPECT_EQ(inside.read_all(), (std::vector{2, 3}));
  tx.commit();
  EXPECT_TRUE(recent.contains_all({2, 3}));
  EXPECT_EQ(recent.size(), 2);
}

}  // namespace
}  // namespace redgrid::test
