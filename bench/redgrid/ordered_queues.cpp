// The delayed queue and the priority queue.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <random>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include <redgrid/asio.hpp>
#include <redgrid/queues/delayed_queue.hpp>
#include <redgrid/queues/priority_queue.hpp>

#include "harness/coroutines.hpp"
#include "redgrid/objects.hpp"

namespace bench {
namespace {

using boost::asio::use_awaitable;
using namespace std::chrono_literals;

void delayed(Run& run) {
  const Queue jobs(connect(run), "jobs");
  const auto later = redgrid::RDelayedQueue(jobs).async();
  std::atomic<std::uint64_t> taken = 0;
  const std::jthread consumer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      auto elements = jobs.poll_many(batch_size);
      if (elements.empty()) {
        if (auto awaited = jobs.poll(100ms)) elements.push_back(*awaited);
      }
      for (const std::string& element : elements) check(element == one_value());
      taken += elements.size();
    }
  });
  run.measure_by(taken);
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      auto offered = later.offer(one_value(), redgrid::Delay{1ms});
      co_await std::move(offered)(use_awaitable);
    }
  });
  run.check_reaches_total(taken);
}

constexpr std::size_t depth = 1'000;
constexpr std::size_t rank_digits = 16;
constexpr std::uint64_t first_rank = 1'000'000'000'000'000;
constexpr std::uint64_t spread = 1'000'000;

std::string ranked(std::uint64_t rank) {
  return std::to_string(rank) + one_value().substr(rank_digits);
}

// Each element ranks a random way behind the last one polled. Ranks drawn from a fixed range would
// soon leave only the greatest in the queue, and every add would go to the head.
void priority(Run& run) {
  const redgrid::RPriorityQueue<std::string> queue(connect(run), "ranked");
  for (std::size_t i = 0; i < depth; ++i) queue.add(ranked(first_rank + i * spread / depth));
  run.threads([&](Caller& caller) {
    std::minstd_rand random(caller.index() + 1);
    for (std::uint64_t rank = first_rank; caller.next();) {
      queue.add(ranked(rank + random() % spread));
      rank = std::stoull(queue.poll().value().substr(0, rank_digits));
    }
  });
  const auto left = queue.read_all();
  check(left.size() == depth && std::ranges::is_sorted(left));
}

const Workloads workloads{{"delayed.async", delayed}, {"priority", priority}};

}  // namespace
}  // namespace bench
