#include <future>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/transactions/transaction.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Entries = std::map<std::string, int>;

class Transactions : public ObjectTest {
 protected:
  [[nodiscard]] std::vector<std::string> locks() const {
    std::vector<std::string> keys = stored_keys();
    std::erase_if(keys, [](const std::string& name) { return !name.ends_with(":lock"); });
    return keys;
  }
  [[nodiscard]] bool locks_get_freed() const {
    return eventually([&] { return locks().empty(); });
  }
  [[nodiscard]] Entries stored() const { return map.read_all_map<Entries>(); }

  const TransactionOptions patient{.timeout = 1min};
  RMap<std::string, int> map{client, "{t}map"};
  RMap<std::string, int> other{client, "{t}other"};
  Transaction tx{client, patient};
};

TEST_F(Transactions, WritesShowOnlyInsideUntilTheCommit) {
  map.put_all({{"a", 1}, {"b", 2}});
  EXPECT_EQ(map.in(tx).put("a", 10), 1);
  EXPECT_EQ(map.in(tx).remove("b"), 2);
  other.in(tx).fast_put("c", 3);
  EXPECT_EQ(map.in(tx).get_all<Entries>({"a", "b"}), (Entries{{"a", 10}}));
  EXPECT_EQ(stored(), (Entries{{"a", 1}, {"b", 2}}));
  EXPECT_EQ(locks().size(), 3);

  tx.commit();
  EXPECT_EQ(stored(), (Entries{{"a", 10}}));
  EXPECT_EQ(other.get("c"), 3);
  EXPECT_TRUE(eventually([&] { return stored_keys().size() == 2; }));
  EXPECT_FAILS(Errc::invalid_argument, map.in(tx).get("a"));
  EXPECT_FAILS(Errc::invalid_argument, tx.commit());
}

TEST_F(Transactions, RollbackAndTheDestructorDropWritesAndLocks) {
  map.in(tx).put("a", 1);
  tx.rollback();
  EXPECT_TRUE(stored_keys().empty());
  EXPECT_FAILS(Errc::invalid_argument, tx.commit());
  {
    Transaction dropped(client, patient);
    map.in(dropped).put("a", 1);
  }
  EXPECT_TRUE(eventually([&] { return stored_keys().empty(); }));
}

TEST_F(Transactions, BehavesLikeAMap) {
  std::mt19937 random(6);
  const auto draw = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  for (int round = 0; round < 30; ++round) {
    Transaction each(client, patient);
    const auto inside = map.in(each);
    for (int step = 0; step < 10; ++step) {
      const std::string k = std::to_string(draw(4));
      const int v = draw(3);
      switch (draw(10)) {
        case 0:
          ASSERT_EQ(inside.get(k), other.get(k));
          break;
        case 1:
          ASSERT_EQ(inside.put(k, v), other.put(k, v));
          break;
        case 2:
          ASSERT_EQ(inside.put_if_absent(k, v), other.put_if_absent(k, v));
          break;
        case 3:
          ASSERT_EQ(inside.replace(k, v), other.replace(k, v));
          break;
        case 4:
          ASSERT_EQ(inside.replace(k, v, v + 1), other.replace(k, v, v + 1));
          break;
        case 5:
          ASSERT_EQ(inside.remove(k), other.remove(k));
          break;
        case 6:
          ASSERT_EQ(inside.remove(k, v), other.remove(k, v));
          break;
        case 7:
          ASSERT_EQ(inside.contains(k), other.contains(k));
          break;
        case 8:
          ASSERT_EQ(inside.fast_remove_all({k, k, "0"}), other.fast_remove_all({k, k, "0"}));
          break;
        default:
          inside.fast_put(k, v);
          other.fast_put(k, v);
      }
    }
    ASSERT_EQ(inside.size(), other.size());
    ASSERT_EQ(inside.read_all_map(), other.read_all_map());
    each.commit();
    ASSERT_EQ(stored(), other.read_all_map<Entries>());
  }
}

TEST_F(Transactions, TakesThousandsOfEntriesAtOnce) {
  Entries many;
  for (int i = 0; i < 9000; ++i) many.emplace(std::to_string(i), i);
  map.in(tx).put_all(many);
  tx.commit();
  EXPECT_EQ(stored(), many);
}

TEST_F(Transactions, AChangeBetweenTheReadAndTheWriteIsAConflict) {
  EXPECT_EQ(map.in(tx).get("a"), std::nullopt);
  map.put("a", 5);
  EXPECT_EQ(map.in(tx).get("a"), 5);
  map.in(tx).fast_put("a", 1);
  EXPECT_FAILS(Errc::conflict, tx.commit());
  EXPECT_EQ(map.get("a"), 5);
  EXPECT_TRUE(locks_get_freed());
}

TEST_F(Transactions, AChangeBetweenTheWriteAndTheCommitIsAConflict) {
  map.put("a", 1);
  other.in(tx).fast_put("b", 1);
  EXPECT_EQ(map.in(tx).put("a", 2), 1);
  map.put("a", 5);
  EXPECT_TRUE(mentions(message_of([&] { tx.commit(); }), "\"a\" has changed"));
  EXPECT_FAILS(Errc::conflict, tx.commit());
  EXPECT_EQ(map.get("a"), 5);
  EXPECT_FALSE(other.exists());
  EXPECT_TRUE(locks().empty());
}

TEST_F(Transactions, ReadingAllReadsEveryEntryAndEveryAbsence) {
  map.put("listed", 1);
  for (const char* name : {"listed", "absent"}) {
    Transaction each(client, patient);
    EXPECT_EQ(map.in(each).read_all_map().size(), 1);
    map.put(name, 5);
    map.in(each).fast_put(name, 2);
    EXPECT_FAILS(Errc::conflict, each.commit());
  }
}

TEST_F(Transactions, WhatIsOnlyReadOrOnlyWrittenMayChange) {
  EXPECT_FALSE(map.in(tx).contains("read"));
  map.in(tx).fast_put("written", 1);
  map.put_all({{"read", 5}, {"written", 5}});
  tx.commit();
  EXPECT_EQ(stored(), (Entries{{"read", 5}, {"written", 1}}));
}

TEST_F(Transactions, AWriterWaitsForTheHolderAndSeesItsCommit) {
  map.in(tx).put("a", 1);
  Transaction second(client, patient);
  auto put = map.in(second).async().put("a", 2);
  auto committed = second.commit_async();
  EXPECT_FALSE(eventually([&] { return put.ready(); }, 50ms));
  tx.commit();
  EXPECT_EQ(put.get(), 1);
  committed.get();
  EXPECT_EQ(map.get("a"), 2);
}

TEST_F(Transactions, AsyncOperationsKeepTheirOrderAndOutliveTheTransaction) {
  Future<std::optional<int>> last;
  Future<void> committed;
  {
    Transaction brief(client, patient);
    for (int i = 0; i < 20; ++i) last = map.async().in(brief).put("a", i);
    committed = brief.commit_async();
  }
  EXPECT_EQ(last.get(), 18);
  committed.get();
  EXPECT_EQ(map.get("a"), 19);
}

TEST_F(Transactions, AWaitEndsWithTheTimeoutACancellationOrARollback) {
  map.in(tx).put("a", 1);
  Transaction hasty(client, {.timeout = 50ms});
  EXPECT_FAILS(Errc::timeout, map.in(hasty).put("a", 2));

  Transaction cancelled(client, patient);
  other.in(cancelled).put("b", 1);
  auto put = map.in(cancelled).async().put("a", 2);
  put.cancel();
  EXPECT_FAILS(Errc::cancelled, put.get());
  EXPECT_FAILS(Errc::cancelled, cancelled.commit());
  EXPECT_FALSE(other.exists());

  Transaction undone(client, patient);
  put = map.in(undone).async().put("a", 2);
  undone.rollback_async().get();
  EXPECT_FAILS(Errc::cancelled, put.get());
  EXPECT_TRUE(eventually([&] { return locks().size() == 1; }));
}

TEST_F(Transactions, X1_ACommitWithoutItsLocksWritesNothing) {
  map.in(tx).fast_put("a", 1);
  const std::string lock = locks().at(0);
  other.in(tx).fast_put("b", 1);
  client.command("DEL", lock);
  Transaction second(client, patient);
  map.in(second).fast_put("a", 2);

  EXPECT_FAILS(Errc::lock_lost, tx.commit());
  second.commit();
  EXPECT_EQ(map.get("a"), 2);
  EXPECT_FALSE(other.exists());
}

TEST_F(Transactions, X1_ACommitAfterTheTimeoutWritesNothing) {
  Transaction slow(client, {.timeout = 500ms});
  map.in(slow).fast_put("a", 1);
  map.in(tx).fast_put("a", 2);
  tx.commit();
  EXPECT_FAILS(Errc::timeout, slow.commit());
  EXPECT_EQ(map.get("a"), 2);
}

TEST_F(Transactions, WithoutATimeoutTheLocksAreRenewed) {
  config.lock_watchdog_timeout = 1500ms;
  const Client renewing = connect();
  Transaction endless(renewing, {.timeout = Duration::forever()});
  RMap<std::string, int>(renewing, "{t}map").in(endless).put("a", 1);
  const std::string lock = locks().at(0);
  const auto expiry = [&] {
    const auto asked = std::chrono::steady_clock::now();
    return asked + std::chrono::milliseconds(client.command("PTTL", lock).integer());
  };
  const auto first = expiry();
  EXPECT_TRUE(eventually([&] { return expiry() > first + 600ms; }));
  endless.commit();
  EXPECT_EQ(map.get("a"), 1);
}

TEST_F(Transactions, AKeyOfAnotherTypeStopsEveryWrite) {
  map.in(tx).fast_put("a", 1);
  other.in(tx).fast_put("b", 1);
  client.command("SET", key("{t}other"), "text");
  EXPECT_FAILS(Errc::wrong_type, tx.commit());
  EXPECT_FALSE(map.exists());
  EXPECT_TRUE(locks_get_freed());
  Transaction reader(client);
  EXPECT_FAILS(Errc::wrong_type, other.in(reader).get("b"));
}

TEST_F(Transactions, X3_SlotsAreSpannedOnlyIfAccepted) {
  const RMap<std::string, int> far(client, "{far}map");
  if (config.mode == Mode::cluster) {
    map.in(tx).put("a", 1);
    EXPECT_TRUE(mentions(message_of([&] { far.in(tx).put("a", 1); }), "hash tag"));
    EXPECT_FAILS(Errc::invalid_argument, tx.commit());
    EXPECT_TRUE(eventually([&] { return stored_keys().empty(); }));
  }
  const TransactionOptions per_slot{.timeout = 1min, .atomicity = Atomicity::per_slot};
  for (const auto& changed : {map, far}) {
    Transaction spanning(client, per_slot);
    map.in(spanning).put("b", 1);
    far.in(spanning).put("b", 1);
    changed.put("b", 5);
    EXPECT_FAILS(Errc::conflict, spanning.commit());
    EXPECT_EQ(changed.remove("b"), 5);
    EXPECT_FALSE(map.exists() || far.exists());
  }
  Transaction spanning(client, per_slot);
  map.in(spanning).put("a", 1);
  far.in(spanning).put("a", 2);
  spanning.commit();
  EXPECT_EQ(map.get("a"), 1);
  EXPECT_EQ(far.get("a"), 2);
}

TEST_F(Transactions, RefusesBadInput) {
  client.command("HSET", key("{t}map"), "odd", "text");
  EXPECT_TRUE(mentions(message_of([&] { return map.in(tx).get("odd"); }), "\"odd\""));
  EXPECT_FAILS(Errc::invalid_argument, Transaction(client, {.timeout = 0s}));
  EXPECT_FAILS(Errc::invalid_argument, RMap<std::string, int>(connect(), "{t}map").in(tx));
}

TEST_F(Transactions, RunBeginsNoAttemptOnceStopped) {
  std::stop_source source;
  int runs = 0;
  const auto clash = [&](Transaction& each) {
    const int next = map.in(each).get("n").value_or(0) + 1;
    map.put("n", 10 * ++runs);
    if (runs == 2) source.request_stop();
    map.in(each).put("n", next);
  };
  EXPECT_FAILS(Errc::cancelled, run_transaction(client, clash, patient, source.get_token()));
  EXPECT_EQ(runs, 2);
}

TEST_F(Transactions, RunRetriesAfterConflictsOnly) {
  int runs = 0;
  const auto increment = [&](Transaction& each) {
    const int next = map.in(each).get("n").value_or(0) + 1;
    if (++runs < 3) map.put("n", 10 * runs);
    map.in(each).put("n", next);
    return next;
  };
  EXPECT_EQ(run_transaction(client, increment, patient), 21);
  EXPECT_EQ(runs, 3);

  runs = 0;
  EXPECT_FAILS(Errc::conflict, run_transaction(client, increment, {.conflict_timeout = 0s}));
  EXPECT_FAILS(Errc::remote_error, run_transaction(client, [&](Transaction& each) {
                 map.in(each).put("n", ++runs);
                 throw Error(Errc::remote_error, "no");
               }));
  run_transaction(client, [&](Transaction& each) {
    map.in(each).put("n", ++runs);
    each.rollback();
  });
  EXPECT_EQ(runs, 3);
  EXPECT_EQ(map.get("n"), 10);
}

TEST_F(Transactions, RunDoesNotDeadlockOnOppositeOrders) {
  const auto add_to_both = [&](const std::string& first, const std::string& second) {
    for (int i = 0; i < 50; ++i) {
      run_transaction(client,
                      [&](Transaction& each) {
                        const auto inside = map.in(each);
                        inside.put(first, inside.get(first).value_or(0) + 1);
                        inside.put(second, inside.get(second).value_or(0) + 1);
                      },
                      {.timeout = Duration::forever()});
    }
  };
  auto rival = std::async(std::launch::async, add_to_both, "a", "b");
  add_to_both("b", "a");
  rival.get();
  EXPECT_EQ(stored(), (Entries{{"a", 100}, {"b", 100}}));
}

}  // namespace
}  // namespace redgrid::test
