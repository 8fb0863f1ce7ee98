#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>

#include "chaos/client/locking.hpp"
#include "chaos/client/workload.hpp"

namespace redgrid::chaos::multi_lock_workload {
namespace {

bool step(Worker& worker) {
  const RLock plain(worker.client, worker.name);
  const RFairLock fair(worker.client, worker.name + ":fair");
  const Event claim = sole_hold(worker.name);
  // A member by itself excludes the whole, though not the other member.
  if (worker.dice.one_in(3)) {
    return worker.round % 2 == 0 ? take_and_keep(worker, plain, claim)
                                 : take_and_keep(worker, fair, claim);
  }
  return take_and_keep(
      worker, worker.dice.one_in(2) ? RMultiLock{plain, fair} : RMultiLock{fair, plain}, claim);
}

const Enlisted enlisted({.name = "multi-lock", .step = step});

}  // namespace
}  // namespace redgrid::chaos::multi_lock_workload
