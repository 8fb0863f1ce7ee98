#include <mutex>

#include <redgrid/locks/lock.hpp>

#include "chaos/client/locking.hpp"
#include "chaos/client/workload.hpp"

namespace redgrid::chaos::lock_workload {
namespace {

bool step(Worker& worker) {
  const RLock lock(worker.client, worker.name);
  if (worker.site.broken) lock.force_unlock();
  if (!worker.dice.one_in(3)) return take_and_keep(worker, lock, sole_hold(worker.name));

  const std::scoped_lock held(lock);
  return worker.keep(sole_hold(worker.name), [&] { return lock.is_held_by_current_thread(); });
}

const Enlisted enlisted({.name = "lock", .step = step, .threads = 2});

}  // namespace
}  // namespace redgrid::chaos::lock_workload
