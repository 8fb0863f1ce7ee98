#include <string>

#include <redgrid/queues/delayed_queue.hpp>

#include "chaos/client/consuming.hpp"
#include "chaos/client/workload.hpp"
#include "chaos/patience.hpp"

namespace redgrid::chaos::delayed_queue_workload {
namespace {

bool step(Worker& worker) {
  const Queue destination(worker.client, worker.name);
  const RDelayedQueue<std::string> delayed(destination);
  const std::string id = worker.fresh_id();
  const auto delay = worker.dice.millis(0, 2000);
  worker.site.history.record(
      {.kind = Kind::delay, .object = worker.name, .id = id, .limit = delay.count()});
  worker.write(id, [&] { delayed.offer(id, Delay{worker.site.broken ? 0ms : delay}); });
  return consume(worker, destination);
}

/// An element that never arrives counts as lost.
void audit(Worker& worker) {
  const RDelayedQueue<std::string> delayed(Queue(worker.client, worker.name));
  patiently(30s, [&] { return delayed.empty(); });
  audit_queue(worker);
}

const Enlisted enlisted({.name = "delayed-queue", .step = step, .audit = audit});

}  // namespace
}  // namespace redgrid::chaos::delayed_queue_workload
