#include <optional>
#include <string>

#include <redgrid/queues/blocking_queue.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos {
namespace {

using Queue = RBlockingQueue<std::string>;

std::optional<std::string> pop(Worker& worker, const Queue& queue) {
  const auto wait = worker.dice.millis(1, 500);
  switch (worker.dice.between(1, 4)) {
    case 1:
      return queue.poll();
    case 2:
      return queue.async().poll(wait).get();
    case 3:
      static_cast<void>(queue.async().poll());  // Its element must come back.
      [[fallthrough]];
    default:
      return queue.poll(wait);
  }
}

bool step(Worker& worker) {
  const Queue queue(worker.client, worker.name);
  const std::string id = worker.fresh_id();
  worker.write(id, [&] { queue.add(id); });
  if (worker.site.mortal) return true;  // What it had taken would die with it, as documented.

  if (worker.site.broken) static_cast<void>(queue.poll());
  bool took = false;
  for (int i = 0; i < 2; ++i) {
    if (const auto element = pop(worker, queue)) {
      worker.saw(*element);
      took = true;
    }
  }
  return took;
}

void audit(Worker& worker) {
  for (const std::string& id : Queue(worker.client, worker.name).read_all()) worker.saw(id);
}

const Enlisted enlisted({.name = "queue", .step = step, .audit = audit});

}  // namespace
}  // namespace redgrid::chaos
