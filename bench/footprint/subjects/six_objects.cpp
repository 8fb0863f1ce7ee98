// A user's file, whose compile time is measured.

#include <chrono>
#include <mutex>
#include <string>

#include <redgrid/redgrid.hpp>

void use_six_objects(const redgrid::Client& client) {
  using namespace std::chrono_literals;
  const redgrid::RLock lock(client, "lock");
  const redgrid::RMap<std::string, std::string> map(client, "map");
  const redgrid::RBlockingQueue<std::string> queue(client, "queue");
  const redgrid::RTopic<std::string> topic(client, "topic");
  const redgrid::RRateLimiter limiter(client, "limiter", redgrid::Rate{100, 1s});
  const redgrid::RCountDownLatch latch(client, "latch");

  const std::scoped_lock held(lock);
  const auto subscription = topic.subscribe([&](const std::string&) { latch.count_down(); });
  latch.try_set_count(1);
  limiter.acquire();
  map.put("key", "value");
  queue.add(map.get("key").value());
  topic.publish(queue.take());
  latch.wait();
}
