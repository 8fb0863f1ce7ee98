#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/values/keys.hpp>

#include "chaos/client/locking.hpp"
#include "chaos/client/workload.hpp"

namespace redgrid::chaos::fenced_lock_workload {
namespace {

bool step(Worker& worker) {
  if (worker.site.broken) RKeys(worker.client).del({"redisson_lock_token:{" + worker.name + '}'});
  const auto guard = take(worker, RFencedLock(worker.client, worker.name));
  if (!guard) return false;
  const auto held = [&] { return guard->held(); };
  worker.show_token(guard->token(), held);
  return worker.keep(sole_hold(worker.name), held);
}

const Enlisted enlisted({.name = "fenced-lock", .step = step, .threads = 2});

}  // namespace
}  // namespace redgrid::chaos::fenced_lock_workload
