#include <redgrid/services/leader_elector.hpp>

#include "chaos/client/locking.hpp"
#include "chaos/client/workload.hpp"

namespace redgrid::chaos::leader_workload {
namespace {

bool lead_alone(Worker& worker) {
  const auto rule = [&](const Leadership& term) {
    const auto held = [&] { return term.held(); };
    worker.show_token(term.token(), held);
    return worker.keep(sole_hold(worker.name), held);
  };
  return LeaderElector(worker.client)
      .run_if_leader(worker.name, rule, {.wait = worker.dice.millis(0, 1000)})
      .value_or(false);
}

bool lead_in_group(Worker& worker) {
  constexpr int seats = 2;
  const Time asked = now();
  const auto seat =
      LeaderElector(worker.client)
          .try_lead(worker.name, {.wait = worker.dice.millis(0, 1000), .max_leaders = seats});
  if (!seat) return false;
  worker.site.history.record({.kind = Kind::token,
                              .object = worker.name,
                              .id = worker.thread_name,
                              .begin = asked,
                              .end = now(),
                              .value = seat->token()});
  return worker.keep({.kind = Kind::hold, .object = worker.name, .value = 1, .limit = seats},
                     [&] { return seat->held(); });
}

const Enlisted alone({.name = "leader", .step = lead_alone});
const Enlisted group({.name = "leader-group", .step = lead_in_group});

}  // namespace
}  // namespace redgrid::chaos::leader_workload
