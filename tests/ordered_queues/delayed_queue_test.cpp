#include <chrono>
#include <functional>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/queues/bounded_blocking_queue.hpp>
#include <redgrid/queues/delayed_queue.hpp>
#include <redgrid/queues/deque.hpp>
#include <redgrid/queues/priority_queue.hpp>
#include <redgrid/queues/ring_buffer.hpp>

#include "ordered_queues/java_lock.hpp"
#include "support/failures.hpp"

namespace redgrid::test {
namespace {

using Numbers = std::vector<int>;
using Later = RDelayedQueue<int>;

constexpr auto soon = 30s;
// Time for a transfer that must not happen.
constexpr auto moment = 60ms;

class DelayedQueue : public ObjectTest {
 protected:
  /// With re-checks an hour apart, only deadlines and announcements cause transfers.
  Client without_rechecks() {
    config.recheck_interval = 1h;
    return client = connect();
  }

  static void offer_now(const Later& later, const Numbers& numbers) {
    for (const int number : numbers) later.offer(number, Delay{0ms});
  }
  static bool empties(const Later& later) {
    return eventually([&] { return later.empty(); }, soon);
  }

  RBlockingQueue<int> jobs{without_rechecks(), "jobs"};
};

TEST_F(DelayedQueue, ElementsArriveByDueTimeAndNeverEarly) {
  const RDelayedQueue later(jobs);
  later.offer(0, Delay{1h});
  for (const int delay : {1, 2, 3, 5, 20}) {
    const auto offered = std::chrono::steady_clock::now();
    later.offer(delay, Delay{delay * 1ms});
    EXPECT_EQ(jobs.poll(soon), delay);
    EXPECT_TRUE(std::chrono::steady_clock::now() - offered >= delay * 1ms);
  }

  Batch batch(client, BatchMode::atomic);
  for (const int delay : {300, 100, 200}) later.in(batch).offer(delay, Delay{delay * 1ms});
  batch.execute();
  for (const int delay : {100, 200, 300}) EXPECT_EQ(jobs.poll(soon), delay);
  EXPECT_EQ(later.read_all(), Numbers{0});
}

TEST_F(DelayedQueue, ManyWithOneDelayKeepTheirOrderAmongOthersThatWait) {
  const auto later = RDelayedQueue(jobs.async());
  Numbers due(1500);
  std::iota(due.begin(), due.end(), 0);
  Numbers waiting;
  Future<void> last;
  for (const int number : due) {
    later.offer(number, Delay{30ms});
    last = later.offer(waiting.emplace_back(-number), Delay{1h});
  }
  last.get();
  ASSERT_TRUE(eventually([&] { return jobs.size() == due.size(); }, soon));
  EXPECT_EQ(jobs.read_all(), due);
  EXPECT_EQ(later.read_all().get(), waiting);
}

TEST_F(DelayedQueue, BurstsAmongOthersThatWaitArriveInOrderAndLeaveNoTrace) {
  const auto later = RDelayedQueue(jobs.async());
  Numbers due;
  Numbers waiting;
  Future<void> last;
  for (int number = 0; number < 3500; ++number) {
    const bool waits = number / 700 % 2 == 0;
    (waits ? waiting : due).push_back(number);
    last = later.offer(number, waits ? Delay{1h} : Delay{100ms});
  }
  last.get();
  ASSERT_TRUE(eventually([&] { return jobs.size() == due.size(); }, soon));
  EXPECT_EQ(jobs.read_all(), due);
  EXPECT_EQ(later.read_all().get(), waiting);
}

TEST_F(DelayedQueue, ListsAndWithdrawsWhatWaits) {
  const RDelayedQueue later(jobs);
  EXPECT_EQ(later.name(), "jobs");
  EXPECT_EQ(later.poll(), std::nullopt);
  auto delay = 10h;
  for (const int number : {1, 2, 1, 3, 4, 3, 5}) later.offer(number, Delay{delay--});
  EXPECT_EQ(later.size(), 7);
  EXPECT_EQ(later.peek(), 1);
  EXPECT_TRUE(later.contains(4));
  EXPECT_FALSE(later.contains(6));
  EXPECT_TRUE(later.contains_all({1, 5, 1}));
  EXPECT_FALSE(later.contains_all({1, 6}));
  EXPECT_TRUE(later.remove(1));
  EXPECT_FALSE(later.remove(6));
  EXPECT_EQ(later.remove_all({3, 6}), 2);
  EXPECT_EQ(later.remove_all(Numbers()), 0);
  EXPECT_EQ(later.poll(), 2);
  Numbers seen;
  for (const int number : later) seen.push_back(number);
  EXPECT_EQ(seen, (Numbers{1, 4, 5}));
  const std::string schedule = "redisson_delay_queue_timeout:{" + key("jobs") + '}';
  EXPECT_EQ(client.command("ZCARD", schedule).integer(), 3);

  jobs.add(9);
  later.clear();
  EXPECT_FALSE(later.exists());
  EXPECT_EQ(client.command("EXISTS", schedule).integer(), 0);
  EXPECT_EQ(jobs.read_all(), Numbers{9});
}

TEST_F(DelayedQueue, AnUnclaimedPollIsScheduledAgain) {
  const RDelayedQueue later(jobs);
  Batch batch(client, BatchMode::atomic);
  later.in(batch).offer(1, Delay{10ms});
  {
    auto unclaimed = later.in(batch).poll();
    batch.execute();
    EXPECT_EQ(jobs.poll(moment), std::nullopt);
  }
  EXPECT_EQ(jobs.poll(soon), 1);
}

TEST_F(DelayedQueue, AnyClientThatHasOpenedItTransfersUntilItIsDestroyed) {
  const RDelayedQueue later(jobs);
  later.destroy();
  std::this_thread::sleep_for(moment);  // for the first slice, which may be under way
  const Client other = connect();
  const RDelayedQueue theirs(RQueue<int>(other, "jobs"));
  offer_now(later, {1});
  EXPECT_EQ(jobs.poll(soon), 1);

  theirs.destroy();
  later.offer(2, Delay{500ms});
  EXPECT_EQ(jobs.poll(700ms), std::nullopt);
  static_cast<void>(RDelayedQueue(jobs));
  EXPECT_EQ(jobs.poll(soon), 2);
}

TEST_F(DelayedQueue, ADequeAndARingBufferGetElementsAtTheTail) {
  const RDeque<int> deque(client, "deque");
  const RRingBuffer<int> ring(client, "ring");
  ring.set_capacity(2);
  for (const RQueue<int>& destination : {RQueue<int>(deque), RQueue<int>(ring)}) {
    destination.add(9);
    offer_now(Later(destination), {1, 2, 3});
    ASSERT_TRUE(empties(Later(destination)));
  }
  EXPECT_EQ(deque.read_all(), (Numbers{9, 1, 2, 3}));
  EXPECT_EQ(ring.read_all(), (Numbers{2, 3}));
}

TEST_F(DelayedQueue, WaitsWhileABoundedQueueIsFull) {
  const RBoundedBlockingQueue<int> bounded(client, "bounded");
  bounded.try_set_capacity(2);
  const RDelayedQueue later(bounded);
  offer_now(later, {1, 2, 3, 4});
  ASSERT_TRUE(eventually([&] { return bounded.size() == 2; }, soon));
  std::this_thread::sleep_for(moment);
  EXPECT_EQ(later.read_all(), (Numbers{3, 4}));
  EXPECT_EQ(bounded.remaining_capacity(), 0);
  for (const int number : {1, 2, 3, 4}) EXPECT_EQ(bounded.poll(soon), number);
  EXPECT_EQ(bounded.remaining_capacity(), 2);
}

TEST_F(DelayedQueue, KeepsAPriorityQueuesOrderAndWaitsForJavasLock) {
  const RPriorityQueue<int> natural(client, "{natural}", Codec::kryo);
  const RPriorityQueue<int> descending(client, "{descending}", std::greater());
  for (const auto& destination : {natural, descending}) {
    destination.add_all({2, 6});
    const RDelayedQueue later(destination);
    LockGuard java = take_java_lock(client, destination.name());
    offer_now(later, {5, -1, 9, 5});
    std::this_thread::sleep_for(moment);
    EXPECT_EQ(later.size(), 4);
    java.unlock();
    ASSERT_TRUE(empties(later));
  }
  EXPECT_EQ(natural.read_all(), (Numbers{-1, 2, 5, 5, 6, 9}));
  EXPECT_EQ(descending.read_all(), (Numbers{9, 6, 5, 5, 2, -1}));
}

TEST_F(DelayedQueue, AnElementThatCannotBeOrderedStaysAndHoldsUpNoOther) {
  const RPriorityQueue<int> natural(client, "natural");
  const RPriorityQueue<int> descending(client, "descending", std::greater());
  for (const auto& destination : {natural, descending}) {
    const RDelayedQueue raw(RQueue<std::string>(connect(), destination.name()));
    raw.destroy();
    std::this_thread::sleep_for(moment);  // for the first slice, which may be under way
    for (const char* element : {"junk", "2", "more junk", "1"}) raw.offer(element, Delay{0ms});
    const RDelayedQueue later(destination);
    ASSERT_TRUE(eventually([&] { return destination.size() == 2; }, soon));
    EXPECT_EQ(raw.read_all(), (std::vector<std::string>{"junk", "more junk"}));
  }
  EXPECT_EQ(natural.read_all(), (Numbers{1, 2}));
  EXPECT_EQ(descending.read_all(), (Numbers{2, 1}));
  EXPECT_TRUE(log.gets("cannot be ordered"));
}

TEST_F(DelayedQueue, ADestinationThatRefusesIsLoggedAndNothingIsLost) {
  config.recheck_interval = 50ms;
  const RRingBuffer<int> ring(connect(), "ring");
  const RDelayedQueue later(ring);
  offer_now(later, {1});
  EXPECT_TRUE(log.gets("capacity is not set"));
  ring.set_capacity(1);
  ASSERT_TRUE(empties(later));
  EXPECT_EQ(ring.poll(), 1);
}

}  // namespace
}  // namespace redgrid::test
