#include <cstdint>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <redgrid/values/bit_set.hpp>
#include <redgrid/values/bloom_filter.hpp>
#include <redgrid/values/hyper_log_log.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Indexes = std::set<std::uint64_t>;

Indexes indexes_of(const RBitSet& bits) {
  Indexes indexes;
  for (const std::uint64_t index : bits) indexes.insert(index);
  return indexes;
}

std::vector<int> numbers(int first, std::size_t count) {
  std::vector<int> list(count);
  std::iota(list.begin(), list.end(), first);
  return list;
}

class BitSet : public ObjectTest {
 protected:
  RBitSet bits{client, "{bits}"};
};

TEST_F(BitSet, BehavesLikeASetOfIndexes) {
  std::mt19937 random(4);
  Indexes model;
  for (int step = 0; step < 300; ++step) {
    SCOPED_TRACE(step);
    const std::uint64_t from = random() % 100;
    const std::uint64_t to = from + random() % 40;
    const bool value = random() % 2 == 0;
    const auto note = [&](std::uint64_t index) {
      model.erase(index);
      if (value) model.insert(index);
    };
    switch (random() % 3) {
      case 0:
        ASSERT_EQ(bits.set(from, value), model.contains(from));
        note(from);
        break;
      case 1:
        bits.set_all({from, to}, value);
        note(from);
        note(to);
        break;
      default:
        bits.set_range(from, to, value);
        for (std::uint64_t index = from; index < to; ++index) note(index);
    }
    ASSERT_EQ(indexes_of(bits), model);
    ASSERT_EQ(bits.get(to), model.contains(to));
    ASSERT_EQ(bits.get_all({to, from}), (std::vector{model.contains(to), model.contains(from)}));
    ASSERT_EQ(bits.cardinality(), model.size());
    ASSERT_EQ(bits.length(), model.empty() ? 0 : *model.rbegin() + 1);
  }
}

TEST_F(BitSet, TakesLargeRangesAndLists) {
  EXPECT_TRUE(bits.get_all({}).empty());
  bits.set_range(3, 9'000'005);
  EXPECT_EQ(bits.cardinality(), 9'000'002);
  bits.clear_range(4, std::uint64_t{1} << 32U);
  EXPECT_EQ(bits.size(), 9'000'008);
  EXPECT_EQ(bits.length(), 4);

  const std::vector<int> many = numbers(60'000, 10'000);
  bits.set_all(many);
  EXPECT_EQ(bits.get_all(many), std::vector(many.size(), true));
  Indexes expected(many.begin(), many.end());
  expected.insert(3);
  EXPECT_EQ(indexes_of(bits), expected);
}

TEST_F(BitSet, CombinesWithOthers) {
  RBitSet(client, "{bits}other").set_all({1, 2});
  bits.set_all({0, 1});
  bits.xor_with({"{bits}other"});
  EXPECT_EQ(indexes_of(bits), (Indexes{0, 2}));
  bits.or_with({"{bits}other"});
  EXPECT_EQ(indexes_of(bits), (Indexes{0, 1, 2}));
  bits.and_with({"{bits}other"});
  bits.flip();
  EXPECT_EQ(bits.to_byte_array(), Bytes{std::byte{0b1001'1111}});
  bits.clear();
  EXPECT_FALSE(bits.exists());
}

TEST_F(BitSet, HoldsIntegers) {
  EXPECT_EQ(bits.set_signed(4, 2, -2), 0);
  EXPECT_EQ(bits.get_unsigned(4, 2), 14);
  EXPECT_EQ(bits.increment_and_get_unsigned(4, 2, 3), 1);
  EXPECT_EQ(bits.increment_and_get_signed(4, 2, -4), -3);
  EXPECT_EQ(bits.set_unsigned(4, 2, 15), 13);
  EXPECT_EQ(bits.get_signed(4, 2), -1);
}

TEST_F(BitSet, RefusesWhatDoesNotFit) {
  EXPECT_FAILS(Errc::invalid_argument, bits.set(std::uint64_t{1} << 32U));
  EXPECT_FAILS(Errc::invalid_argument, bits.set_all(std::vector{1, -1}));
  EXPECT_FAILS(Errc::invalid_argument, bits.set_range(2, 1));
  EXPECT_FAILS(Errc::invalid_argument, bits.set_unsigned(64, 0, 1));
  EXPECT_FALSE(bits.exists());
}

class BloomFilter : public ObjectTest {
 protected:
  RBloomFilter<int> filter{client, "{filter}"};
};

TEST_F(BloomFilter, SetsJavasBitsWhetherOrNotItKnowsTheShape) {
  const RBloomFilter<std::string> words(client, "words");
  const RBitSet bits(client, "words");
  ASSERT_TRUE(words.try_init(100, 0.03));
  EXPECT_EQ(words.get_size(), 729);
  EXPECT_EQ(words.get_hash_iterations(), 5);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(words.add("abc"));
    EXPECT_EQ(indexes_of(bits), (Indexes{579, 194, 44, 388, 238}));
    bits.clear();
  }
}

TEST_F(BloomFilter, NeverDeniesAndSeldomClaims) {
  ASSERT_TRUE(filter.try_init(2000, 0.01));
  EXPECT_GT(filter.add_all(numbers(0, 2000)), 1980);
  EXPECT_EQ(filter.count_contained(numbers(0, 2000)), 2000);
  EXPECT_LT(filter.count_contained(numbers(2000, 2000)), 40);
  EXPECT_NEAR(static_cast<double>(filter.count()), 2000, 60);
  EXPECT_EQ(filter.add_all({}), 0);
}

TEST_F(BloomFilter, MergedCallsEachGetTheirAnswer) {
  ASSERT_TRUE(filter.try_init(1000, 1e-6));
  for (const int first : {0, 10}) {
    Batch batch(client);
    auto one = filter.in(batch).add(first);
    auto several = filter.in(batch).add_all(numbers(first, 3));
    auto again = filter.in(batch).add(first + 2);
    auto absent = filter.in(batch).contains(first + 3);
    auto present = filter.in(batch).contains(first + 1);
    batch.execute();
    EXPECT_TRUE(one.get());
    EXPECT_EQ(several.get(), 2);
    EXPECT_FALSE(again.get());
    EXPECT_FALSE(absent.get());
    EXPECT_TRUE(present.get());
  }
}

TEST_F(BloomFilter, FollowsTheStoredSetup) {
  const RBloomFilter<int> other(connect(), "{filter}");
  ASSERT_TRUE(other.try_init(100, 0.1));
  EXPECT_FALSE(filter.try_init(5, 0.5));
  EXPECT_EQ(filter.get_expected_insertions(), 100);
  EXPECT_EQ(filter.get_false_probability(), 0.1);
  filter.add(1);

  other.del();
  EXPECT_FAILS(Errc::not_configured, filter.contains(1));
  ASSERT_TRUE(other.try_init(5000, 0.001));
  filter.add(2);
  EXPECT_TRUE(other.contains(2));
  EXPECT_FALSE(other.contains(1));
}

TEST_F(BloomFilter, OneThatIsSetUpButEmptyExpiresAndMoves) {
  const RBloomFilter<int> empty(client, "{t}empty");
  const RBloomFilter<int> taken(client, "{t}taken");
  ASSERT_TRUE(empty.try_init(100, 0.03) && taken.try_init(200, 0.03));
  client.command("DEL", key("{t}empty"), key("{t}taken"));  // Java's tryInit makes no bits
  EXPECT_TRUE(empty.expire(Ttl{1h}));
  EXPECT_FALSE(empty.renamenx("{t}taken"));
  EXPECT_EQ(taken.get_expected_insertions(), 200);
  empty.rename("{t}moved");
  EXPECT_FALSE(empty.exists());
  EXPECT_EQ(RBloomFilter<int>(client, "{t}moved").get_expected_insertions(), 100);
}

TEST_F(BloomFilter, SetupIsCheckedAndMovesWithTheBits) {
  EXPECT_FAILS(Errc::invalid_argument, filter.try_init(0, 0.1));
  EXPECT_FAILS(Errc::invalid_argument, filter.try_init(10, 1));
  EXPECT_FAILS(Errc::invalid_argument, filter.try_init(1'000'000'000, 0.01));
  EXPECT_FAILS(Errc::not_configured, filter.add(1));
  EXPECT_FALSE(filter.exists());
  filter.try_init(10, 0.1);
  filter.rename("{filter}moved");
  const RBloomFilter<int> moved(client, "{filter}moved");
  EXPECT_TRUE(moved.exists());
  EXPECT_EQ(moved.count(), 0);
  EXPECT_TRUE(moved.del());
  EXPECT_TRUE(stored_keys().empty());
}

using HyperLogLog = ObjectTest;

TEST_F(HyperLogLog, EstimatesUnions) {
  const RHyperLogLog<int> monday(client, "{days}monday");
  EXPECT_TRUE(monday.add(1));
  EXPECT_FALSE(monday.add(1));
  EXPECT_FALSE(monday.add_all({}));
  EXPECT_TRUE(monday.add_all(numbers(0, 1000)));
  RHyperLogLog<int>(client, "{days}tuesday").add_all(numbers(500, 1000));
  const std::size_t both = monday.count_with({"{days}tuesday"});
  EXPECT_NEAR(static_cast<double>(both), 1500, 45);
  EXPECT_NEAR(static_cast<double>(monday.count()), 1000, 30);
  monday.merge_with({"{days}tuesday"});
  EXPECT_EQ(monday.count(), both);
}

}  // namespace
}  // namespace redgrid::test
