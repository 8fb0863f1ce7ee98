#include <set>
#include <string>
#include <vector>

#include <redgrid/collections/list.hpp>
#include <redgrid/collections/multimap.hpp>
#include <redgrid/collections/scored_sorted_set.hpp>
#include <redgrid/collections/set.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using Ints = std::vector<int>;
using IntSet = std::set<int>;
using Strings = std::vector<std::string>;

IntSet unordered(const Ints& values) { return {values.begin(), values.end()}; }

class JavaCollections : public InteropTest {
 protected:
  template <class Multimap>
  void share_multimap(const char* getter) {
    const Multimap ours(client, "multimap");
    const java::Object theirs = redisson.get(getter, "multimap");
    theirs.call("putAll", "java", Ints{1, 2});
    ours.put_all("java", {3});
    ours.put_all("cpp", {4, 5});
    theirs.call("put", "cpp", 6);
    EXPECT_EQ(unordered(ours.get_all("cpp")), (IntSet{4, 5, 6}));
    EXPECT_EQ(theirs.call<IntSet>("getAll", "java"), (IntSet{1, 2, 3}));
    EXPECT_EQ(theirs.call("size"), 6);
    EXPECT_EQ(ours.size(), 6);

    EXPECT_TRUE(ours.remove("java", 1));
    EXPECT_EQ(theirs.call<IntSet>("removeAll", "cpp"), (IntSet{4, 5, 6}));
    EXPECT_EQ(ours.read_all_keys(), Strings{"java"});
    EXPECT_TRUE(ours.del());
    EXPECT_EQ(stored_keys(), Strings{});

    ours.put("cpp", 7);
    EXPECT_TRUE(theirs.call<bool>("delete"));
    EXPECT_EQ(stored_keys(), Strings{});
  }
};

TEST_F(JavaCollections, ShareASet) {
  const RSet<int> ours(client, "{s}a");
  const java::Object theirs = redisson.get("getSet", "{s}a");
  theirs.call("addAll", Ints{1, 2, 3});
  EXPECT_EQ(ours.add_all({3, 4}), 1);
  EXPECT_TRUE(ours.remove(1));
  EXPECT_TRUE(theirs.call<bool>("remove", 4));
  ours.add(5);
  EXPECT_EQ(unordered(ours.read_all()), (IntSet{2, 3, 5}));
  EXPECT_EQ(theirs.call<IntSet>("readAll"), (IntSet{2, 3, 5}));

  redisson.get("getSet", "{s}b").call("addAll", Ints{3, 9});
  EXPECT_EQ(ours.read_intersection({"{s}b"}), Ints{3});
  EXPECT_EQ(ours.store_diff({"{s}b", "{s}a"}), 1);
  EXPECT_EQ(theirs.call("removeRandom"), 9);
}

TEST_F(JavaCollections, ShareAList) {
  const RList<std::string> ours(client, "list");
  const java::Object theirs = redisson.get("getList", "list");
  theirs.call("addAll", Strings{"a", "b", "c"});
  ours.add(1, "cpp");
  theirs.call("add", 3, "java");
  EXPECT_EQ(ours.set(0, "first"), "a");
  EXPECT_EQ(theirs.call("indexOf", "cpp"), 1);
  EXPECT_EQ(ours.remove_at(2), "b");
  theirs.call("fastRemove", 3);
  EXPECT_EQ(ours.read_all(), (Strings{"first", "cpp", "java"}));
  EXPECT_EQ(theirs.call<Strings>("readAll"), (Strings{"first", "cpp", "java"}));
}

TEST_F(JavaCollections, ShareAScoredSortedSet) {
  const RScoredSortedSet<std::string> ours(client, "scores");
  const java::Object theirs = redisson.get("getScoredSortedSet", "scores");
  theirs.call("add", 1.5, "java");
  ours.add(0.1, "cpp");
  EXPECT_EQ(ours.add_score("java", 1), 2.5);
  EXPECT_EQ(theirs.call("getScore", "cpp"), 0.1);
  EXPECT_EQ(theirs.call("revRank", "cpp"), 1);
  EXPECT_EQ(theirs.call<Strings>("valueRange", 0, -1), ours.read_all());
  EXPECT_EQ(theirs.call("pollFirst"), "cpp");
  EXPECT_EQ(ours.poll_first(), (ScoredEntry<std::string>{"java", 2.5}));
}

TEST_F(JavaCollections, ShareASetMultimap) {
  share_multimap<RSetMultimap<std::string, int>>("getSetMultimap");
}

TEST_F(JavaCollections, ShareAListMultimap) {
  share_multimap<RListMultimap<std::string, int>>("getListMultimap");
}

}  // namespace
}  // namespace redgrid::test
