#include <cstdint>
#include <functional>
#include <string>

#include <redgrid/collections/local_cached_map.hpp>
#include <redgrid/collections/map.hpp>
#include <redgrid/collections/map_cache.hpp>
#include <redgrid/collections/set.hpp>
#include <redgrid/collections/set_cache.hpp>
#include <redgrid/transactions/transaction.hpp>
#include <redgrid/values/bucket.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

class JavaTransaction : public InteropTest {
 protected:
  [[nodiscard]] java::Object begin_in_java() const {
    const java::Object defaults =
        redisson.statics("org.redisson.api.TransactionOptions").get("defaults");
    return redisson.get("createTransaction",
                        defaults.get("timeout", std::int64_t{600'000}, java::millis));
  }

  // Both write the same entry, first while we hold its lock and then while Java does.
  template <class Ours>
  void take_turns(const Ours& ours,
                  const std::function<java::Pending(const java::Object&)>& theirs) {
    Transaction first(client, patient);
    ours(first).get();
    const java::Object second = begin_in_java();
    const java::Pending their_write = theirs(second);
    EXPECT_TRUE(sleeps(their_write));
    first.commit();
    woken(their_write);

    Transaction third(client, patient);
    auto our_write = ours(third);
    EXPECT_TRUE(sleeps(our_write));
    second.call("commit");
    woken(our_write);
    third.commit();
  }

  const TransactionOptions patient{.timeout = 10min};
};

TEST_F(JavaTransaction, Map) {
  for (const char* name : {"map", "{tagged}map"}) {
    const RMap<std::string, int> map(client, name);
    take_turns([&](Transaction& tx) { return map.async().in(tx).put("a", 1); },
               [&](const java::Object& tx) { return tx.get("getMap", name).start("put", "a", 2); });
    EXPECT_EQ(redisson.get("getMap", name).call("get", "a"), 1);
  }
}

TEST_F(JavaTransaction, MapCache) {
  const RMapCache<std::string, int> cache(client, "cache");
  take_turns(
      [&](Transaction& tx) { return cache.async().in(tx).put("a", 1, Ttl{1h}); },
      [](const java::Object& tx) { return tx.get("getMapCache", "cache").start("put", "a", 2); });
  const java::Object theirs = redisson.get("getMapCache", "cache");
  EXPECT_EQ(theirs.call("get", "a"), 1);
  EXPECT_GT(theirs.call<int>("remainTimeToLive", "a"), 3'000'000);
}

TEST_F(JavaTransaction, InvalidatesJavasLocalCache) {
  const java::Object theirs =
      redisson.statics("LocalCaches").get("open", redisson, "map", "INVALIDATE");
  theirs.call("put", "a", 1);
  ASSERT_EQ(theirs.call("getCachedMap").size(), 1);
  const RLocalCachedMap<std::string, int> ours(client, "map");
  EXPECT_EQ(run_transaction(client, [&](Transaction& tx) { return ours.in(tx).put("a", 2); }), 1);
  EXPECT_TRUE(eventually([&] { return theirs.call("get", "a") == 2; }, soon));
}

TEST_F(JavaTransaction, Set) {
  const RSet<int> set(client, "set");
  take_turns([&](Transaction& tx) { return set.async().in(tx).add(1); },
             [](const java::Object& tx) { return tx.get("getSet", "set").start("remove", 1); });
  EXPECT_TRUE(redisson.get("getSet", "set").call<bool>("contains", 1));
}

TEST_F(JavaTransaction, SetCache) {
  const RSetCache<int> set(client, "set");
  take_turns(
      [&](Transaction& tx) { return set.async().in(tx).add(1, Ttl{1h}); },
      [](const java::Object& tx) { return tx.get("getSetCache", "set").start("remove", 1); });
  EXPECT_TRUE(redisson.get("getSetCache", "set").call<bool>("contains", 1));
}

TEST_F(JavaTransaction, Bucket) {
  const RBucket<int> bucket(client, "{t}bucket");
  take_turns(
      [&](Transaction& tx) { return bucket.async().in(tx).get_and_set(1); },
      [](const java::Object& tx) { return tx.get("getBucket", "{t}bucket").start("set", 2); });
  EXPECT_EQ(redisson.get("getBucket", "{t}bucket").call("get"), 1);
}

}  // namespace
}  // namespace redgrid::test
