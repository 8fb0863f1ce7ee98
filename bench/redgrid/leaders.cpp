// The fenced lock and leader election, with a name for each thread.

#include <cstdint>
#include <string>

#include "redgrid/objects.hpp"

namespace bench {
namespace {

void fenced(Run& run) {
  const auto client = connect(run);
  run.threads([&](Caller& caller) {
    const redgrid::RFencedLock lock(client, "lock:" + std::to_string(caller.index()));
    for (std::int64_t last = lock.get_token(); caller.next();) {
      check(lock.lock_and_get_token() == ++last);
      check(lock.unlock());
    }
  });
}

void leader(Run& run) {
  const redgrid::LeaderElector elector(connect(run));
  run.threads([&](Caller& caller) {
    const std::string name = "job:" + std::to_string(caller.index());
    while (caller.next()) check(elector.run_if_leader(name, [] {}));
  });
}

const Workloads workloads{{"fenced", fenced}, {"leader", leader}};

}  // namespace
}  // namespace bench
