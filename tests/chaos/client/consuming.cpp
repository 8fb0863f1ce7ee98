#include "chaos/client/consuming.hpp"

#include <optional>

namespace redgrid::chaos {
namespace {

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

}  // namespace

bool consume(Worker& worker, const Queue& queue) {
  if (worker.site.mortal) return true;
  bool took = false;
  for (int i = 0; i < 2; ++i) {
    if (const auto element = pop(worker, queue)) {
      worker.saw(*element);
      took = true;
    }
  }
  return took;
}

void audit_queue(Worker& worker) {
  for (const std::string& id : Queue(worker.client, worker.name).read_all()) worker.saw(id);
}

}  // namespace redgrid::chaos
