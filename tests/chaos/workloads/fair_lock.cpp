#include <redgrid/locks/fair_lock.hpp>

#include "chaos/client/locking.hpp"
#include "chaos/client/workload.hpp"

namespace redgrid::chaos::fair_lock_workload {
namespace {

bool step(Worker& worker) {
  return take_and_keep(worker, RFairLock(worker.client, worker.name), sole_hold(worker.name));
}

const Enlisted enlisted({.name = "fair-lock", .step = step});

}  // namespace
}  // namespace redgrid::chaos::fair_lock_workload
