#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "redgrid/objects.hpp"

namespace bench {
namespace {

constexpr std::size_t capacity = 100;

// The row's callers produce, and as many threads again consume.
void bounded(Run& run) {
  const redgrid::RBoundedBlockingQueue<std::string> queue(connect(run), "bounded");
  check(queue.try_set_capacity(capacity));
  std::atomic<std::uint64_t> taken = 0;
  run.measure_by(taken);
  std::vector<std::jthread> consumers(run.setup().callers_per_client);
  for (auto& consumer : consumers) {
    consumer = std::jthread([&] {
      for (std::string value; (value = queue.take()) != "end"; ++taken) check(value == one_value());
    });
  }
  run.threads([&](Caller& caller) {
    while (caller.next()) queue.put(one_value());
    queue.put("end");
  });
  consumers.clear();
  run.check_reaches_total(taken);
  check(queue.remaining_capacity() == capacity);
}

const Workloads workloads{{"bounded", bounded}};

}  // namespace
}  // namespace bench
