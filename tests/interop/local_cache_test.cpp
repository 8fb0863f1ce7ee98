#include <map>
#include <string>
#include <vector>

#include <redgrid/collections/local_cached_map.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using Cached = RLocalCachedMap<std::string, int>;
using Entries = std::map<std::string, int>;
using Strings = std::vector<std::string>;

class JavaLocalCache : public InteropTest {
 protected:
  JavaLocalCache() {
    stored.put_all({{"a", 1}, {"b", 2}});
    ours.preload_cache();
  }

  // Java's map, with both entries cached.
  java::Object open(const char* strategy) {
    java::Object map = helpers.get("open", redisson, "map", strategy);
    EXPECT_EQ(map.call("get", "a"), 1);
    EXPECT_EQ(map.call("get", "b"), 2);
    EXPECT_TRUE(comes_to_cache(map, {{"a", 1}, {"b", 2}}));
    return map;
  }

  static bool comes_to_cache(const java::Object& map, const Entries& entries) {
    return eventually([&] { return map.call<Entries>("getCachedMap") == entries; }, soon);
  }
  [[nodiscard]] bool we_come_to_cache(const Strings& keys) const {
    return eventually([&] { return ours.cached_keys() == keys; }, soon);
  }

  RMap<std::string, int> stored{client, "map"};
  Cached ours{client, "map"};
  java::Object helpers = redisson.statics("LocalCaches");
};

TEST_F(JavaLocalCache, InvalidationsCrossBothWays) {
  const java::Object theirs = open("INVALIDATE");
  ours.fast_put("a", 10);
  EXPECT_TRUE(comes_to_cache(theirs, {{"b", 2}}));
  EXPECT_EQ(theirs.call("get", "a"), 10);
  EXPECT_EQ(ours.get("a"), 10);

  theirs.call("put", "b", 20);
  EXPECT_TRUE(we_come_to_cache({"a"}));
  EXPECT_EQ(ours.get("b"), 20);
}

TEST_F(JavaLocalCache, UpdatesCrossBothWays) {
  const java::Object theirs = open("UPDATE");
  const Cached updating(connect(), "map", {.sync_strategy = SyncStrategy::update});
  updating.put_all({{"a", 10}, {"b", 20}});
  EXPECT_TRUE(comes_to_cache(theirs, {{"a", 10}, {"b", 20}}));

  theirs.call("putAll", Entries{{"c", 3}, {"d", 4}});
  ASSERT_TRUE(eventually([&] { return ours.cached_keys().size() == 4; }, soon));
  stored.clear();
  EXPECT_EQ(ours.get_all<Entries>({"c", "d"}), (Entries{{"c", 3}, {"d", 4}}));
}

TEST_F(JavaLocalCache, ClearsCrossBothWaysAndJavaGetsItsReply) {
  const java::Object theirs = open("INVALIDATE");
  woken(theirs.start("clearLocalCache"));
  EXPECT_TRUE(we_come_to_cache({}));

  EXPECT_EQ(theirs.call("get", "a"), 1);
  EXPECT_TRUE(comes_to_cache(theirs, {{"a", 1}}));
  EXPECT_TRUE(ours.del());
  EXPECT_TRUE(comes_to_cache(theirs, {}));
}

TEST_F(JavaLocalCache, AJavaTransactionIsAcknowledgedAndSeen) {
  // Under a name mapper, Java's commit publishes on a channel that no cache listens to.
  Config unprefixed = config;
  unprefixed.key_prefix.clear();
  const java::Client committer(unprefixed);
  const java::Object caches = committer.statics("LocalCaches");
  const java::Object theirs = caches.get("open", committer, key("map"), "INVALIDATE");
  woken(caches.start("commitPut", committer, theirs, "a", 10));
  EXPECT_EQ(ours.get("a"), 10);
  EXPECT_TRUE(eventually([&] { return ours.get("a") && ours.cached_keys().size() == 2; }, soon));
}

TEST_F(JavaLocalCache, BothLogAKeyUnderOneHash) {
  open("INVALIDATE").call("put", "a", 10);
  Cached(client, "map", {.log_updates = true}).fast_put("a", 11);
  const Reply members =
      client.command("ZRANGE", "redisson__cache_updates_log:{" + key("map") + "}", 0, -1);
  ASSERT_EQ(members.elements().size(), 2);
  EXPECT_EQ(members[0].text().size(), members[1].text().size());
  EXPECT_EQ(members[0].text().substr(0, 17), members[1].text().substr(0, 17));
}

}  // namespace
}  // namespace redgrid::test
