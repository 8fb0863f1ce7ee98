// The map, queue, rate limiter, topic, latch and lock through their blocking and batch views.

#include <string>
#include <thread>
#include <vector>

#include "redgrid/objects.hpp"

namespace bench {
namespace {

void map_get(Run& run) {
  const Map map = filled_map(run);
  run.threads([&](Caller& caller) {
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      check(map.get(key) == value);
    }
  });
}

void map_put(Run& run) {
  const Map map = filled_map(run);
  run.threads([&](Caller& caller) {
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      check(map.put(key, value) == value);
    }
  });
}

void batch(Run& run) {
  const auto client = connect(run);
  const Map map(client, "map");
  run.threads([&](Caller& caller) {
    while (caller.next(batch_size)) {
      redgrid::Batch batch(client);
      for (std::size_t i = 0; i < batch_size; ++i) {
        const auto& [key, value] = caller.entry();
        map.in(batch).fast_put(key, value);
      }
      batch.execute();
    }
  });
  const auto stored = map.read_all_map();
  check(stored.size() >= batch_size / 2);
  for (const auto& [key, value] : entries())
    check(!stored.contains(key) || stored.at(key) == value);
}

void queue(Run& run) {
  const Queue queue(connect(run), "queue");
  run.threads([&](Caller& caller) {
    while (caller.next()) {
      queue.add(one_value());
      check(queue.poll() == one_value());
    }
  });
  check(queue.empty());
}

void queue_pingpong(Run& run) {
  const std::jthread echo([other = connect(run)] {
    const Queue ping(other, "ping");
    const Queue pong(other, "pong");
    for (std::string value; (value = ping.take()) != "end";) pong.add(value);
  });
  const auto client = connect(run);
  run.threads([&](Caller& caller) {
    const Queue ping(client, "ping");
    const Queue pong(client, "pong");
    while (caller.next(2)) {
      const auto& value = caller.entry().second;
      ping.add(value);
      check(pong.take() == value);
    }
    ping.add("end");
  });
}

void limiter(Run& run) {
  const auto limiter = generous_limiter(run);
  run.threads([&](Caller& caller) {
    while (caller.next()) check(limiter.try_acquire().granted);
  });
}

void latch(Run& run) {
  const redgrid::RCountDownLatch latch(connect(run), "latch");
  const redgrid::RCountDownLatch watched(connect(run), "latch");
  run.threads([&](Caller& caller) {
    while (caller.next()) {
      check(latch.try_set_count(8));  // refused unless the last round reached zero
      auto opened = watched.async().wait();
      for (int i = 0; i < 8; ++i) latch.async().count_down();
      opened.get();
    }
  });
}

void lock_own(Run& run) {
  const auto client = connect(run);
  run.threads([&](Caller& caller) {
    take_turns(caller, {client, "lock:" + std::to_string(caller.index())});
  });
}

void lock_shared(Run& run) {
  const auto clients = connect_all(run);
  run.threads([&](Caller& caller) { take_turns(caller, {clients[caller.client()], "lock"}); });
}

void lock_guarded(Run& run) {
  const auto clients = connect_all(run);
  const redgrid::RMap<std::string, std::uint64_t> total(clients[0], "map");
  total.fast_put("count", 0);
  run.threads([&](Caller& caller) {
    const redgrid::RLock lock(clients[caller.client()], "lock");
    const redgrid::RMap<std::string, std::uint64_t> map(clients[caller.client()], "map");
    while (caller.next()) {
      lock.lock();
      map.fast_put("count", map.get("count").value() + 1);
      check(lock.unlock());
    }
  });
  check(total.get("count") == run.total());
}

const Workloads workloads{
    {"map.get", map_get},
    {"map.put", map_put},
    {"batch", batch},
    {"queue", queue},
    {"queue.pingpong", queue_pingpong},
    {"limiter", limiter},
    {"latch", latch},
    {"lock.own", lock_own},
    {"lock.shared", lock_shared},
    {"lock.guarded", lock_guarded},
};

}  // namespace
}  // namespace bench
