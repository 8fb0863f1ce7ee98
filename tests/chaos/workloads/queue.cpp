#include <string>

#include "chaos/client/consuming.hpp"
#include "chaos/client/workload.hpp"

namespace redgrid::chaos::queue_workload {
namespace {

bool step(Worker& worker) {
  const Queue queue(worker.client, worker.name);
  const std::string id = worker.fresh_id();
  worker.write(id, [&] { queue.add(id); });
  if (worker.site.broken) static_cast<void>(queue.poll());
  return consume(worker, queue);
}

const Enlisted enlisted({.name = "queue", .step = step, .audit = audit_queue});

}  // namespace
}  // namespace redgrid::chaos::queue_workload
