#include <string>

#include <redgrid/locks/semaphore.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos::semaphore_workload {
namespace {

constexpr int permits = 3;

/// Each round has its own, since an unanswered release may lose permits for good.
std::string name_in(int round) {
  return std::string(tally_prefix) + "{semaphore}" + std::to_string(round);
}

bool step(Worker& worker) {
  const std::string name = name_in(worker.round);
  const RSemaphore semaphore(worker.client, name);
  semaphore.try_set_permits(permits);
  const int wanted = worker.dice.between(1, 2);
  if (!semaphore.try_acquire(wanted, worker.dice.millis(0, 1000))) return false;

  Event claim{.kind = Kind::permit, .object = name, .value = wanted, .limit = permits};
  worker.keep(claim, [] { return true; });
  try {
    semaphore.release(worker.site.broken ? 2 * wanted : wanted);
  } catch (const Error&) {
    claim.kind = Kind::doubt;
    worker.site.history.record(claim);
    throw;
  }
  return true;
}

void audit(Worker& worker) {
  for (int round = 1; round <= worker.round; ++round) {
    const auto total = RSemaphore(worker.client, name_in(round)).available_permits();
    worker.site.history.record(
        {.kind = Kind::total, .object = name_in(round), .value = total, .limit = permits});
  }
}

bool lasts(const Site& site) { return !site.mortal; }

const Enlisted enlisted(
    {.name = "semaphore", .step = step, .threads = 2, .suits = lasts, .audit = audit});

}  // namespace
}  // namespace redgrid::chaos::semaphore_workload
