#include <redgrid/redgrid.hpp>

#include "objects/fixture.hpp"
#include "support/collector.hpp"

namespace redgrid::test {
namespace {

using std::chrono::system_clock;

struct AnyObject : Fixture {
  RQueue<int> object{client, "{t}a"};
  RQueue<int> other{client, "{t}b"};
};

TEST_F(AnyObject, AnAbsentOneCannotBeChanged) {
  EXPECT_FALSE(object.exists());
  EXPECT_FALSE(object.del());
  EXPECT_FALSE(object.expire(Ttl{1h}));
  EXPECT_FALSE(object.expire_at(system_clock::now() + 1h));
  EXPECT_FALSE(object.clear_expire());
  EXPECT_EQ(object.remain_time_to_live(), std::nullopt);
  other.add(1);
  EXPECT_FAILS(Errc::invalid_argument, object.rename("{t}b"));
  EXPECT_FAILS(Errc::invalid_argument, object.renamenx("{t}c"));
  EXPECT_EQ(stored_keys(), Strings{key("{t}b")});
}

TEST_F(AnyObject, ExpiresAndIsRenamedInEveryView) {
  in_each_deferred_view(object, [&](auto view, auto outcome) {
    object.add(1);
    EXPECT_EQ(outcome(view.remain_time_to_live()), std::nullopt);
    EXPECT_TRUE(outcome(view.expire(Ttl{1h})));
    EXPECT_EQ(std::chrono::ceil<std::chrono::hours>(outcome(view.remain_time_to_live()).value()),
              1h);
    EXPECT_TRUE(outcome(view.expire_at(system_clock::now() + 5h)));
    EXPECT_EQ(std::chrono::round<std::chrono::hours>(object.remain_time_to_live().value()), 5h);
    EXPECT_TRUE(outcome(view.clear_expire()));
    EXPECT_FALSE(outcome(view.clear_expire()));

    other.add(2);
    EXPECT_FALSE(outcome(view.renamenx("{t}b")));
    outcome(view.rename("{t}b"));
    EXPECT_FALSE(outcome(view.exists()));
    EXPECT_EQ(other.read_all(), std::vector{1});
  });
}

TEST_F(AnyObject, GoesWhenItsTimeIsUp) {
  object.add(1);
  EXPECT_FAILS(Errc::invalid_argument, object.expire(Ttl{0s}));
  EXPECT_FAILS(Errc::invalid_argument, object.expire(Ttl{-1s}));
  EXPECT_TRUE(object.expire(Ttl{Duration::forever()}));
  EXPECT_TRUE(object.expire_at(system_clock::time_point::max()));
  EXPECT_TRUE(object.expire(Ttl{1ns}));
  EXPECT_TRUE(eventually([&] { return !object.exists(); }));

  object.add(1);
  EXPECT_TRUE(object.expire_at(system_clock::time_point::min()));
  EXPECT_FALSE(object.exists());
}

TEST_F(AnyObject, RenamingKeepsTheExpiryAndTheHandlesName) {
  object.add(1);
  object.expire(Ttl{1h});
  object.rename("{t}a");
  EXPECT_FALSE(object.renamenx("{t}a"));
  EXPECT_FAILS(Errc::invalid_argument, object.rename(""));
  EXPECT_TRUE(object.renamenx("{t}b"));
  EXPECT_GT(other.remain_time_to_live(), 59min);
  EXPECT_EQ(object.name(), "{t}a");
}

TEST_F(AnyObject, NeedsAName) {
  EXPECT_FAILS(Errc::invalid_argument, RLock(client, ""));
  EXPECT_FAILS(Errc::invalid_argument, RTopic<int>(client, ""));
}

TEST_F(AnyObject, HandlesCanBeCopiedAndAssigned) {
  RQueue<int> handle = object;
  handle.add(1);
  handle = other.with_timeout(patience);
  handle.add(2);
  EXPECT_EQ(handle.async().name(), "{t}b");
  EXPECT_EQ(object.peek(), 1);
  EXPECT_EQ(other.peek(), 2);
}

TEST_F(AnyObject, AnOperationOutlivesItsHandleAndItsArguments) {
  using Texts = RMap<std::string, std::string>;
  Batch batch(client);
  Texts(client, std::string(40, 'n'))
      .in(batch)
      .fast_put(std::string(40, 'k'), std::string(40, 'v'));
  auto found = Texts(client, std::string(40, 'n')).in(batch).get_all({std::string(40, 'k')});
  batch.execute();
  EXPECT_EQ(found.get().at(std::string(40, 'k')), std::string(40, 'v'));
}

TEST_F(AnyObject, AnErrorNamesTheObjectOnOneLine) {
  occupy("a\nb");
  EXPECT_EQ(message_of([&] { return RQueue<int>(client, "a\nb").size(); }),
            "RQueue \"" + key("a\\nb") +
                "\": the key holds another kind of object; use another name or delete it");
}

TEST_F(AnyObject, ANameIsOnlyData) {
  const Client sleepy = connect_without_rechecks();
  for (const std::string& name : {std::string("a\0b\r\n\xff", 6), std::string("*?[a] '\"\\%s ]]"),
                                  std::string("x{тег}y"), std::string(5'000, 'n')}) {
    const RLock lock(client, name);
    LockGuard guard = lock.acquire(Lease{1h});
    auto next = RLock(sleepy, name).async().acquire();
    EXPECT_EQ(lock.name(), name);
    EXPECT_GT(pttl(key(name)), 0);
    EXPECT_TRUE(guard.unlock());
    ASSERT_TRUE(ends(next));
    EXPECT_TRUE(next.get().unlock());

    const RBlockingQueue<int> queue(client, name);
    auto polled = queue.async().poll_from_any(patience, {});
    queue.add(1);
    EXPECT_EQ(polled.get().value().queue, name);

    const RCountDownLatch latch(sleepy, name);
    latch.try_set_count(1);
    auto opened = latch.async().wait();
    latch.count_down();
    EXPECT_TRUE(ends(opened));

    const Collector<int> heard;
    const RTopic<int> topic(client, name);
    const Subscription subscription = topic.subscribe(heard.adder());
    topic.publish(1);
    EXPECT_EQ(heard.first(1), std::vector{1});

    EXPECT_EQ(RRateLimiter(client, name, Rate{2, 1h}).try_acquire().remaining, 1);
  }
}

}  // namespace
}  // namespace redgrid::test
