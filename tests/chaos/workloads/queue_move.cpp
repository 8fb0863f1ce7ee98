#include <string>

#include <redgrid/queues/blocking_queue.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos::queue_move_workload {
namespace {

using Queue = RBlockingQueue<std::string>;

const std::string moved = std::string(tally_prefix) + "{queue-move}";

/// An element is always in one of the two queues, even if its mover is killed.
bool step(Worker& worker) {
  const Queue queue(worker.client, worker.name);
  const std::string id = worker.fresh_id();
  worker.write(id, [&] { queue.add(id); });
  const bool first = queue.poll_last_and_offer_first_to(moved).has_value();
  return queue.poll_last_and_offer_first_to(moved, worker.dice.millis(1, 500)) || first;
}

void audit(Worker& worker) {
  const auto waiting = Queue(worker.client, worker.name).read_all();
  for (const std::string& id : Queue(worker.client, moved).read_all()) worker.saw(id);
  for (const std::string& id : waiting) worker.saw(id);
}

const Enlisted enlisted({.name = "queue-move", .step = step, .audit = audit});

}  // namespace
}  // namespace redgrid::chaos::queue_move_workload
