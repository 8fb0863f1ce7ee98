#include <atomic>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "remote/desk.hpp"
#include "support.hpp"

namespace redgrid::test {
namespace {

// Time for a waiter to fall asleep. One that has not yet is served all the same.
constexpr auto moment = 30ms;

void use_map(const Client& client, const std::string& name) {
  const Counts map(client, name);
  EXPECT_EQ(map.put("a", 1), std::nullopt);
  EXPECT_EQ(map.add_and_get("a", 2), 3);
  EXPECT_EQ(map.merge("a", 4, std::plus()), 7);
  EXPECT_TRUE(map.contains_value(7));
  EXPECT_EQ(map.scan().items.size(), 1);
  EXPECT_TRUE(map.expire(Ttl{1h}));

  Batch batch(client, BatchMode::atomic);
  map.in(batch).fast_put("b", 2);
  auto removed = map.in(batch).remove("a");
  batch.execute();
  EXPECT_EQ(removed.get(), 7);
  EXPECT_TRUE(map.del());
}

void use_lock(const Client& client, const Client& other, const std::string& name) {
  LockGuard guard = RLock(client, name).acquire();
  auto waiter = RLock(other, name).async().try_acquire(30s);
  std::this_thread::sleep_for(moment);
  EXPECT_FALSE(waiter.ready());
  EXPECT_TRUE(guard.unlock());
  EXPECT_TRUE(waiter.get().value().unlock());
}

void use_queue(const Client& client, const Client& other, const std::string& name) {
  auto taken = RBlockingQueue<int>(other, name).async().poll(30s);
  std::this_thread::sleep_for(moment);
  const RQueue<int> queue(client, name);
  queue.add_all({1, 2});
  EXPECT_EQ(taken.get(), 1);
  EXPECT_EQ(queue.poll(), 2);
}

void use_queues_with_a_capacity(const Client& client, const Client& other,
                                const std::string& name) {
  const RBoundedBlockingQueue<int> queue(client, name);
  EXPECT_TRUE(queue.try_set_capacity(1));
  queue.add(1);
  auto added = RBoundedBlockingQueue<int>(other, name).async().offer(2, 30s);
  std::this_thread::sleep_for(moment);
  EXPECT_EQ(queue.poll(), 1);
  EXPECT_TRUE(added.get());
  EXPECT_TRUE(queue.del());

  const RRingBuffer<int> ring(client, name);
  ring.set_capacity(1);
  ring.add_all({1, 2});
  EXPECT_EQ(RDeque<int>(client, name).poll_last(), 2);
  EXPECT_TRUE(ring.del());
}

void use_reliable_queue(const Client& client, const Client& other, const std::string& name) {
  auto letter = RReliableQueue<int>(other, name).dead_letters().async().poll(30s);
  std::this_thread::sleep_for(moment);
  const RReliableQueue<int> queue(client, name);
  queue.add(1);
  queue.add(2, {.priority = 1, .delivery_limit = 1, .deduplication_id = "two"});
  auto messages = queue.poll_many(2);
  EXPECT_TRUE(queue.reject(messages.at(0)));
  EXPECT_TRUE(queue.acknowledge(messages.at(1)));
  Message<int> dead = letter.get().value();
  EXPECT_TRUE(queue.dead_letters().acknowledge(dead));
}

void use_ordered_queues(const Client& client, const Client& other, const std::string& name) {
  auto taken = RPriorityBlockingQueue<int>(other, name).async().poll(30s);
  const RPriorityQueue<int> queue(client, name);
  const RDelayedQueue later(queue);
  later.offer(1, Delay{moment});
  EXPECT_EQ(taken.get(), 1);
  later.destroy();
  queue.add_all({3, 2});
  EXPECT_EQ(queue.drain(), (std::vector{2, 3}));
}

void use_topic(const Client& client, const Client& other, const std::string& name) {
  std::atomic<int> heard = 0;
  const Subscription subscription =
      RTopic<int>(other, name).subscribe([&](int message) { heard = message; });
  const RTopic<int> topic(client, name);
  EXPECT_EQ(topic.count_subscribers(), 1);
  topic.publish(5);
  EXPECT_TRUE(eventually([&] { return heard == 5; }));
}

void use_sharded_topic(const Client& client, const Client& other, const std::string& name) {
  if (RedisServer::major_version() < 7) return;
  Stream messages = RShardedTopic<int>(other, name).stream();
  ASSERT_EQ(RShardedTopic<int>(client, name).publish(5), 1);
  EXPECT_EQ(messages.next().get(), 5);
}

void use_executor(const Client& client, const Client& other, const std::string& name) {
  const NamedTask<int(int)> twice("twice");
  TaskRegistry tasks;
  tasks.add(twice, [](int number) { return 2 * number; });
  const Workers workers = RExecutorService(other, name).register_workers(tasks);
  const RScheduledExecutorService executor(client, name);
  EXPECT_EQ(executor.invoke(twice(2)), 4);
  EXPECT_TRUE(executor.schedule_at_fixed_rate("hourly", twice(3), Delay{moment}, 1h));
  EXPECT_EQ(executor.await_result<int>("hourly", 30s), 6);
  EXPECT_TRUE(executor.cancel_task("hourly"));
  EXPECT_TRUE(executor.del());
}

void use_latch(const Client& client, const Client& other, const std::string& name) {
  const RCountDownLatch latch(client, name);
  EXPECT_TRUE(latch.try_set_count(1));
  auto opened = RCountDownLatch(other, name).async().wait_for(30s);
  std::this_thread::sleep_for(moment);
  EXPECT_FALSE(opened.ready());
  latch.count_down();
  EXPECT_TRUE(opened.get());
}

void use_limiter(const Client& client, const std::string& name) {
  const RRateLimiter limiter(client, name);
  EXPECT_TRUE(limiter.try_set_rate(RateType::overall, 2, 1h));
  EXPECT_TRUE(limiter.try_acquire(2));
  EXPECT_FALSE(limiter.try_acquire());
  EXPECT_TRUE(limiter.del());
}

void use_remote_service(const Client& client, const Client& other, const std::string& name) {
  const auto desk = std::make_shared<Desk>();
  const Subscription serving = RRemoteService(other, name).register_service<Desk>(desk);
  const auto proxy = RRemoteService(client, name, Codec::jackson).get<Desk>(patient);
  auto held = proxy.async().hold();
  EXPECT_TRUE(eventually([&] { return desk->holding == 1; }));
  held.cancel();
  EXPECT_EQ(proxy.echo("a"), "a");
}

}  // namespace

void use_every_object(Config config, const std::string& name) {
  SCOPED_TRACE(name);
  config.recheck_interval = 1h;
  const Client client(config);
  const Client other(config);
  const auto start = std::chrono::steady_clock::now();
  use_map(client, name + "-map");
  use_lock(client, other, name + "-lock");
  use_queue(client, other, name + "-queue");
  use_queues_with_a_capacity(client, other, name + "-capacity");
  use_reliable_queue(client, other, name + "-reliable");
  use_ordered_queues(client, other, name + "-ordered");
  use_topic(client, other, name + "-topic");
  use_sharded_topic(client, other, name + "-sharded");
  use_executor(client, other, name + "-executor");
  use_latch(client, other, name + "-latch");
  use_limiter(client, name + "-limiter");
  use_remote_service(client, other, name + "-remote");
  EXPECT_TRUE(std::chrono::steady_clock::now() - start < 29s) << "a waiter was never woken";
}

}  // namespace redgrid::test
