#include <redgrid/locks/permit_expirable_semaphore.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos::leased_permits_workload {
namespace {

constexpr int permits = 3;

bool step(Worker& worker) {
  const RPermitExpirableSemaphore semaphore(worker.client, worker.name);
  semaphore.try_set_permits(permits);
  if (worker.site.broken) semaphore.add_permits(1);

  const int wanted = worker.dice.between(1, 2);
  const auto wait = worker.dice.millis(0, 1000);
  const auto guard = worker.dice.one_in(3) ? semaphore.try_acquire(wanted, wait, Lease{1s})
                                           : semaphore.try_acquire(wanted, wait);
  return guard &&
         worker.keep(
             {.kind = Kind::lease, .object = worker.name, .value = wanted, .limit = permits},
             [&] { return guard->held(); });
}

void inspect(Worker& worker) {
  const auto total = RPermitExpirableSemaphore(worker.client, worker.name).get_permits();
  worker.site.history.record(
      {.kind = Kind::total, .object = worker.name, .value = total, .limit = permits});
}

const Enlisted enlisted({.name = "leased-permits", .step = step, .threads = 2, .inspect = inspect});

}  // namespace
}  // namespace redgrid::chaos::leased_permits_workload
