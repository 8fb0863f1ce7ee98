// The fair lock and the multi-lock.

#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/multi_lock.hpp>

#include "redgrid/objects.hpp"

namespace bench {
namespace {

void fair(Run& run) {
  const auto clients = connect_all(run);
  run.threads([&](Caller& caller) {
    take_turns(caller, redgrid::RFairLock(clients[caller.client()], "lock"));
  });
}

void multilock(Run& run) {
  using redgrid::RLock;
  const auto client = connect(run);
  const redgrid::RMultiLock lock{RLock(client, "a"), RLock(client, "b"), RLock(client, "c")};
  run.threads([&](Caller& caller) { take_turns(caller, lock); });
}

const Workloads workloads{{"fair", fair}, {"multilock", multilock}};

}  // namespace
}  // namespace bench
