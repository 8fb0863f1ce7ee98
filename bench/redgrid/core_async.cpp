// The same objects from Asio coroutines.

#include <atomic>
#include <string>

#include <redgrid/asio.hpp>

#include "harness/coroutines.hpp"
#include "redgrid/objects.hpp"

namespace bench {
namespace {

using boost::asio::use_awaitable;

void map_get_async(Run& run) {
  const auto map = filled_map(run).async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      const auto found = co_await map.get(key)(use_awaitable);
      check(found == value);
    }
  });
}

void map_put_async(Run& run) {
  const auto map = filled_map(run).async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      const auto old = co_await map.put(key, value)(use_awaitable);
      check(old == value);
    }
  });
}

void queue_async(Run& run) {
  const auto queue = Queue(connect(run), "queue").async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      co_await queue.add(one_value())(use_awaitable);
      const auto polled = co_await queue.poll()(use_awaitable);
      check(polled == one_value());
    }
  });
  check(queue.empty().get());
}

void limiter_async(Run& run) {
  const auto limiter = generous_limiter(run).async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      const auto decision = co_await limiter.try_acquire()(use_awaitable);
      check(decision.granted);
    }
  });
}

void topic(Run& run) {
  std::atomic<std::uint64_t> heard = 0;
  const auto subscription =
      redgrid::RTopic<std::string>(connect(run), "topic").subscribe([&](const std::string& text) {
        check(text == one_value());
        ++heard;
      });
  const auto topic = redgrid::RTopic<std::string>(connect(run), "topic").async();
  run.measure_by(heard);
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) co_await topic.publish(one_value())(use_awaitable);
  });
  run.check_reaches_total(heard);
}

const Workloads workloads{
    {"map.get.async", map_get_async}, {"map.put.async", map_put_async},
    {"queue.async", queue_async},     {"limiter.async", limiter_async},
    {"topic.async", topic},
};

}  // namespace
}  // namespace bench
