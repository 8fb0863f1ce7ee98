#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <redgrid/values/atomic.hpp>
#include <redgrid/values/bit_set.hpp>
#include <redgrid/values/bloom_filter.hpp>
#include <redgrid/values/bucket.hpp>
#include <redgrid/values/hyper_log_log.hpp>
#include <redgrid/values/id_generator.hpp>
#include <redgrid/values/keys.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

using JavaValues = InteropTest;
using Long = std::int64_t;

std::vector<std::string> words(const std::string& stem) {
  std::vector<std::string> list(200);
  for (std::size_t i = 0; i < list.size(); ++i) list[i] = stem + std::to_string(i);
  return list;
}

TEST_F(JavaValues, Bucket) {
  const RBucket<std::string> ours(client, "bucket");
  const java::Object theirs = redisson.get("getBucket", "bucket");
  ours.set("from C++");
  EXPECT_TRUE(theirs.call<bool>("compareAndSet", "from C++", "from Java"));
  EXPECT_EQ(ours.get(), "from Java");
  EXPECT_TRUE(ours.compare_and_set("from Java", "é"));
  EXPECT_EQ(theirs.call("getAndDelete"), "é");
  EXPECT_FALSE(ours.exists());
}

TEST_F(JavaValues, AtomicLong) {
  constexpr Long large = (Long{1} << 60) + 1;
  const RAtomicLong ours(client, "counter");
  const java::Object theirs = redisson.get("getAtomicLong", "counter");
  ours.add_and_get(large);
  EXPECT_TRUE(theirs.call<bool>("compareAndSet", large, -large));
  EXPECT_EQ(ours.increment_and_get(), 1 - large);
  EXPECT_EQ(theirs.call<Long>("incrementAndGet"), 2 - large);
  EXPECT_TRUE(ours.compare_and_set(2 - large, 0));
}

TEST_F(JavaValues, AtomicDouble) {
  const RAtomicDouble ours(client, "number");
  const java::Object theirs = redisson.get("getAtomicDouble", "number");
  ours.set(1e21);
  EXPECT_TRUE(theirs.call<bool>("compareAndSet", 1e21, 2.0));
  EXPECT_TRUE(ours.compare_and_set(2, 0.5));
  EXPECT_EQ(theirs.call("addAndGet", 0.25), 0.75);
  EXPECT_EQ(ours.add_and_get(1), 1.75);
  EXPECT_EQ(theirs.call("get"), 1.75);
}

TEST_F(JavaValues, IdGenerator) {
  const RIdGenerator ours(client, "ours");
  ASSERT_TRUE(ours.try_init(100, 10));
  EXPECT_EQ(redisson.get("getIdGenerator", "ours").call("nextId"), 100);
  EXPECT_EQ(ours.next_id(), 110);

  const java::Object theirs = redisson.get("getIdGenerator", "theirs");
  ASSERT_TRUE(theirs.call<bool>("tryInit", Long{7}, Long{20}));
  EXPECT_EQ(RIdGenerator(client, "theirs").next_id(), 7);
  EXPECT_EQ(theirs.call("nextId"), 27);
}

TEST_F(JavaValues, BitSet) {
  const RBitSet ours(client, "bits");
  const java::Object theirs = redisson.get("getBitSet", "bits");
  ours.set_range(3, 21);
  EXPECT_EQ(theirs.call("cardinality"), 18);
  EXPECT_EQ(theirs.call("length"), 21);
  EXPECT_EQ(theirs.call("getUnsigned", 8, Long{0}), 0b0001'1111);
  theirs.call("set", Long{41});
  EXPECT_TRUE(ours.get(41));
  EXPECT_EQ(ours.length(), 42);
  EXPECT_EQ(theirs.call("size"), ours.size());
}

TEST_F(JavaValues, HyperLogLog) {
  const RHyperLogLog<std::string> ours(client, "log");
  const java::Object theirs = redisson.get("getHyperLogLog", "log");
  ours.add("C++");
  EXPECT_FALSE(theirs.call<bool>("add", "C++"));
  EXPECT_TRUE(theirs.call<bool>("add", "Java"));
  EXPECT_FALSE(ours.add("Java"));
  EXPECT_EQ(ours.count(), 2);
}

TEST_F(JavaValues, BloomFiltersAreTheSameBits) {
  const RBloomFilter<std::string> ours(client, "ours");
  const java::Object theirs = redisson.get("getBloomFilter", "theirs");
  ours.try_init(12'345, 1e-7);
  theirs.call("tryInit", Long{12'345}, 1e-7);
  for (const char* stem : {"shape unknown", "shape known"}) {
    EXPECT_EQ(theirs.call("add", words(stem)), ours.add_all(words(stem)));
  }
  EXPECT_EQ(RBitSet(client, "ours").to_byte_array(), RBitSet(client, "theirs").to_byte_array());

  const java::Object ours_in_java = redisson.get("getBloomFilter", "ours");
  EXPECT_TRUE(ours_in_java.call<bool>("contains", "shape known7"));
  EXPECT_EQ(ours_in_java.call("getFalseProbability"), 1e-7);
  EXPECT_EQ(ours_in_java.call("count"), ours.count());
  const RBloomFilter<std::string> theirs_in_cpp(client, "theirs");
  EXPECT_TRUE(theirs_in_cpp.contains("shape known7"));
  EXPECT_EQ(theirs_in_cpp.get_size(), ours.get_size());
  EXPECT_EQ(theirs_in_cpp.get_false_probability(), 1e-7);
}

TEST_F(JavaValues, Keys) {
  redisson.get("getBucket", "java").call("set", "a");
  RBucket<std::string>(client, "cpp").set("a");
  EXPECT_EQ(redisson.get("getKeys").call("countExists", "cpp"), 1);
  std::set<std::string> names;
  for (const std::string& name : RKeys(client).get_keys()) names.insert(name);
  EXPECT_EQ(names, (std::set<std::string>{"cpp", "java"}));
}

}  // namespace
}  // namespace redgrid::test
