#include <redgrid/locks/read_write_lock.hpp>

#include "chaos/client/locking.hpp"
#include "chaos/client/workload.hpp"

namespace redgrid::chaos::read_write_lock_workload {
namespace {

/// A writer claims all the room that there is for readers.
constexpr int room = 1000;

bool step(Worker& worker) {
  const RReadWriteLock lock(worker.client, worker.name);
  const bool writes = worker.dice.one_in(3);
  return take_and_keep(
      worker, writes ? lock.write_lock() : lock.read_lock(),
      {.kind = Kind::hold, .object = worker.name, .value = writes ? room : 1, .limit = room});
}

const Enlisted enlisted({.name = "read-write-lock", .step = step, .threads = 2});

}  // namespace
}  // namespace redgrid::chaos::read_write_lock_workload
