#include <cstdint>
#include <limits>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/values/atomic.hpp>
#include <redgrid/values/id_generator.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Long = std::int64_t;
constexpr Long most = std::numeric_limits<Long>::max();
constexpr Long least = std::numeric_limits<Long>::min();
constexpr Long inexact = (Long{1} << 53) + 1;

using Atomic = ObjectTest;

template <class Number>
void follows_a_variable(const BasicAtomic<Number, view::Blocking>& atomic, Number unit) {
  std::mt19937 random(2);
  Number model = 0;
  for (int step = 0; step < 300; ++step) {
    SCOPED_TRACE(step);
    const Number value = unit * static_cast<Number>(static_cast<int>(random() % 9) - 4);
    const Number expected = random() % 2 == 0 ? model : value;
    switch (random() % 8) {
      case 0:
        atomic.set(model = value);
        break;
      case 1:
        ASSERT_EQ(atomic.get_and_set(value), std::exchange(model, value));
        break;
      case 2:
        ASSERT_EQ(atomic.get_and_delete(), std::exchange(model, 0));
        break;
      case 3:
        ASSERT_EQ(atomic.add_and_get(value), model += value);
        break;
      case 4:
        ASSERT_EQ(atomic.get_and_add(value), std::exchange(model, model + value));
        break;
      case 5:
        ASSERT_EQ(atomic.increment_and_get(), ++model);
        break;
      case 6:
        ASSERT_EQ(atomic.get_and_decrement(), model--);
        break;
      default:
        ASSERT_EQ(atomic.compare_and_set(expected, value), model == expected);
        if (model == expected) model = value;
    }
    ASSERT_EQ(atomic.get(), model);
  }
}

TEST_F(Atomic, FollowsAVariable) {
  follows_a_variable<Long>(RAtomicLong(client, "small"), 1);
  follows_a_variable<Long>(RAtomicLong(client, "large"), inexact);
  follows_a_variable<double>(RAtomicDouble(client, "double"), 0.25);
}

TEST_F(Atomic, MergedAdditionsAreExactAndOverflowAlone) {
  const RAtomicLong counter(client, "counter");
  std::mt19937 random(3);
  for (const Long start : {Long{0}, Long{999'999'999'999'999}, inexact - 9, most - 9, least + 9}) {
    for (const Long unit : {Long{1}, Long{24'999'999'999}, inexact}) {
      counter.set(start);
      Batch batch(client);
      std::vector<std::pair<Long, Future<Long>>> additions;
      for (int i = 0; i < 100; ++i) {
        const Long amount = unit * (static_cast<Long>(random() % 9) - 4);
        additions.emplace_back(amount, counter.in(batch).add_and_get(amount));
      }
      errc_of([&] { batch.execute(); });

      Long model = start;
      for (auto& addition : additions) {
        const Long amount = addition.first;
        if (amount > 0 ? model > most - amount : model < least - amount) {
          EXPECT_FAILS(Errc::invalid_argument, addition.second.get());
        } else {
          ASSERT_EQ(addition.second.get(), model += amount);
        }
      }
      EXPECT_EQ(counter.get(), model);
    }
  }
}

TEST_F(Atomic, ComparesLargeIntegersExactly) {
  const RAtomicLong counter(client, "counter");
  counter.set(inexact);
  EXPECT_FALSE(counter.compare_and_set(inexact - 1, 0));
}

TEST_F(Atomic, WhatIsNoNumberIsExplainedAndStays) {
  const RAtomicLong counter(client, "counter");
  client.command("SET", key("counter"), "\x09\x02");
  EXPECT_TRUE(mentions(message_of([&] { return counter.increment_and_get(); }), "kryo"));
  EXPECT_FAILS(Errc::decode_failed, RAtomicDouble(client, "counter").add_and_get(1));
  EXPECT_EQ(client.command("SET", key("counter"), "007", "GET").text(), "\x09\x02");
  EXPECT_FAILS(Errc::decode_failed, counter.increment_and_get());
}

TEST_F(Atomic, DoubleIsFiniteAndStoredWithoutAnExponent) {
  const RAtomicDouble number(client, "number");
  number.set(1e21);
  EXPECT_EQ(client.command("GET", key("number")).text(), "1" + std::string(21, '0'));
  number.set(-std::numeric_limits<double>::denorm_min());
  EXPECT_EQ(number.get(), -std::numeric_limits<double>::denorm_min());
  EXPECT_FAILS(Errc::invalid_argument, number.set(std::numeric_limits<double>::infinity()));
  number.set(1.7e308);
  EXPECT_FAILS(Errc::invalid_argument, number.add_and_get(1.7e308));
  EXPECT_EQ(number.get(), 1.7e308);
}

class IdGenerator : public ObjectTest {
 protected:
  RIdGenerator ids{client, "ids"};
};

TEST_F(IdGenerator, HandlesOfAClientShareABlock) {
  EXPECT_EQ(ids.next_id(), 1);
  EXPECT_EQ(RIdGenerator(client, "ids").next_id(), 2);
  EXPECT_EQ(RIdGenerator(connect(), "ids").next_id(), 5001);
  EXPECT_FALSE(ids.try_init(100, 10));
  EXPECT_TRUE(ids.del());
  EXPECT_TRUE(stored_keys().empty());
  EXPECT_EQ(ids.next_id(), 1);
  client.shutdown();
  EXPECT_FAILS(Errc::shut_down, ids.next_id());
}

TEST_F(IdGenerator, ConcurrentCallersGetDistinctIds) {
  EXPECT_FAILS(Errc::invalid_argument, ids.try_init(1, 0));
  ASSERT_TRUE(ids.try_init(inexact, 3));
  const RIdGenerator other(connect(), "ids");
  std::vector<Future<Long>> drawn(600);
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    drawn[i] = (i % 2 == 0 ? ids : other).async().next_id();
  }
  std::set<Long> seen{ids.next_id()};
  for (auto& id : drawn) seen.insert(id.get());
  EXPECT_EQ(seen.size(), 601);
  EXPECT_EQ(*seen.begin(), inexact);
}

TEST_F(IdGenerator, AFailedFetchFailsItsWaitersAndIsTriedAgain) {
  ASSERT_TRUE(ids.try_init(most - 1, 10));
  std::vector<Future<Long>> drawn(5);
  for (auto& id : drawn) id = ids.async().next_id();
  for (auto& id : drawn) EXPECT_FAILS(Errc::server_error, id.get());
  client.command("SET", key("ids"), "7");
  EXPECT_EQ(ids.next_id(), 7);
}

}  // namespace
}  // namespace redgrid::test
