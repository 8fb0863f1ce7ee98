#include <algorithm>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include <redgrid/locks/fenced_lock.hpp>

#include "support/collector.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

class FencedLock : public ObjectTest {
 protected:
  RFencedLock lock{client, "lock"};
  RFencedLock theirs{connect(), "lock"};
  std::string counter = "redisson_lock_token:{" + key("lock") + '}';
};

TEST_F(FencedLock, OnlyGrantsRaiseTheToken) {
  EXPECT_EQ(lock.get_token(), 0);
  FencedGuard first = lock.acquire();
  EXPECT_FALSE(theirs.try_acquire());
  EXPECT_FALSE(theirs.try_lock_and_get_token(10ms));
  EXPECT_TRUE(first.unlock());
  EXPECT_EQ(first.token(), 1);
  EXPECT_EQ(theirs.async().acquire().get().token(), 2);
  EXPECT_EQ(lock.get_token(), 2);
}

TEST_F(FencedLock, AThreadKeepsItsTokenWhenItEntersAgain) {
  EXPECT_FALSE(lock.token());
  EXPECT_EQ(lock.lock_and_get_token(), 1);
  EXPECT_EQ(lock.try_lock_and_get_token(), 1);
  EXPECT_TRUE(lock.unlock());
  EXPECT_TRUE(lock.unlock());
  EXPECT_FALSE(lock.token());
  EXPECT_EQ(lock.lock_and_get_token(Lease{1min}), 2);
  EXPECT_TRUE(lock.unlock());
}

TEST_F(FencedLock, TheCounterOutlivesDeletionAndExpiry) {
  const FencedGuard deleted = lock.acquire();
  EXPECT_TRUE(theirs.del());
  const FencedGuard expired = theirs.acquire();
  EXPECT_TRUE(lock.expire(Ttl{1ms}));
  ASSERT_TRUE(eventually([&] { return !lock.is_locked(); }));
  EXPECT_EQ(lock.get_token(), 2);
  EXPECT_EQ(client.command("PTTL", counter).integer(), -1);
}

TEST_F(FencedLock, TokensRiseThroughHandOversAmongPlainLocks) {
  constexpr std::size_t rounds = 50;
  const Collector<std::int64_t> tokens;
  {
    std::vector<std::jthread> threads;
    for (const RFencedLock* handle : {&lock, &lock, &lock, &theirs}) {
      threads.emplace_back([&, handle] {
        for (std::size_t i = 0; i < rounds; ++i) {
          const FencedGuard guard = handle->acquire();
          tokens.add(guard.token());
        }
      });
    }
    const RLock plain(client, "lock");
    for (std::size_t i = 0; i < rounds; ++i) EXPECT_TRUE(plain.acquire().unlock());
  }
  const std::vector<std::int64_t> seen = tokens.items();
  EXPECT_EQ(seen.size(), 4 * rounds);
  EXPECT_EQ(std::ranges::adjacent_find(seen, std::greater_equal()), seen.end());
  EXPECT_EQ(seen.back(), lock.get_token());
}

TEST_F(FencedLock, ASpoiltCounterGrantsNothing) {
  client.command("SET", counter, "many");
  EXPECT_FAILS(Errc::server_error, lock.try_acquire());
  EXPECT_FALSE(lock.is_locked());
}

}  // namespace
}  // namespace redgrid::test
