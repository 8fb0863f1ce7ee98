#include <algorithm>
#include <string>

#include <redgrid/queues/bounded_blocking_queue.hpp>

#include "chaos/client/consuming.hpp"
#include "chaos/client/workload.hpp"
#include "chaos/patience.hpp"

namespace redgrid::chaos::bounded_queue_workload {
namespace {

using Bounded = RBoundedBlockingQueue<std::string>;

constexpr std::size_t capacity = 2;

bool step(Worker& worker) {
  const Bounded queue(worker.client, worker.name);
  if (worker.round == 0) queue.try_set_capacity(capacity);
  const std::string id = worker.fresh_id();
  const auto offer = [&] {
    if (!queue.offer(id, worker.dice.millis(0, 500))) throw Error(Errc::backlog_full, "no room");
  };
  try {
    worker.write(id, offer);
  } catch (const Error& error) {
    if (error.errc() != Errc::backlog_full) throw;
  }
  return consume(worker, queue);
}

/// The elements and the room add up to the capacity, unless some were put back into a full queue.
void inspect(Worker& worker) {
  const Bounded queue(worker.client, worker.name);
  Event total{.kind = Kind::total, .object = worker.name, .limit = capacity};
  // An element may come back between the two reads.
  patiently(1s, [&] {
    total.value =
        static_cast<std::int64_t>(std::min(queue.size(), capacity) + queue.remaining_capacity());
    return total.value == total.limit;
  });
  worker.site.history.record(total);
}

const Enlisted enlisted(
    {.name = "bounded-queue", .step = step, .inspect = inspect, .audit = audit_queue});

}  // namespace
}  // namespace redgrid::chaos::bounded_queue_workload
