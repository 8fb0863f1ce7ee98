#include <vector>

#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>

#include "chaos/client/locking.hpp"
#include "chaos/client/workload.hpp"

namespace redgrid::chaos::red_lock_workload {
namespace {

bool step(Worker& worker) {
  std::vector<AnyLock> members;
  for (const Client& client : worker.site.clients) members.emplace_back(RLock(client, worker.name));
  return take_and_keep(worker, RRedLock(members), sole_hold(worker.name));
}

bool has_several_servers(const Site& site) { return site.clients.size() > 1; }

const Enlisted enlisted({.name = "red-lock", .step = step, .suits = has_several_servers});

}  // namespace
}  // namespace redgrid::chaos::red_lock_workload
