#include <string>
#include <thread>

#include <redgrid/queues/reliable_queue.hpp>

#include "chaos/client/workload.hpp"
#include "chaos/patience.hpp"

namespace redgrid::chaos::reliable_queue_workload {
namespace {

using Reliable = RReliableQueue<std::string>;

Reliable open(const Worker& worker) { return {worker.client, worker.name, {.delivery_limit = 0}}; }

/// A message may come again and again, but only one acknowledgement of it can succeed.
void acknowledge(Worker& worker, Message<std::string>& message) {
  Event doubt{.kind = Kind::doubt, .object = worker.name, .id = message.value(), .value = 1};
  worker.site.history.record(doubt);
  if (open(worker).acknowledge(message)) worker.saw(doubt.id, 1, message.id());
  doubt.value = -1;
  worker.site.history.record(doubt);
}

bool receive(Worker& worker) {
  auto message = open(worker).poll(worker.dice.millis(0, 500));
  if (!message) return false;
  std::this_thread::sleep_for(worker.dice.millis(0, worker.dice.one_in(20) ? 3000 : 100));
  if (worker.dice.one_in(10)) {
    open(worker).release(*message);
  } else if (!worker.dice.one_in(10)) {  // Or else its destructor rejects it.
    acknowledge(worker, *message);
  }
  return true;
}

bool step(Worker& worker) {
  const std::string id = worker.fresh_id();
  const MessageOptions options{.delay = Delay{worker.dice.millis(-500, 500)},
                               .priority = static_cast<std::uint8_t>(worker.dice.between(0, 1))};
  worker.write(id, [&] {
    if (worker.dice.one_in(2)) {
      open(worker).add(id);
    } else {
      open(worker).add(id, options);
    }
  });
  const bool first = receive(worker);
  return receive(worker) || first;
}

/// Whatever cannot be received in the end counts as lost.
void audit(Worker& worker) {
  patiently(30s, [&] {
    for (auto& message : open(worker).poll_many(100)) acknowledge(worker, message);
    return open(worker).empty();
  });
}

const Enlisted enlisted({.name = "reliable-queue", .step = step, .audit = audit});

}  // namespace
}  // namespace redgrid::chaos::reliable_queue_workload
