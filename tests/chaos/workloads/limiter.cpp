#include <redgrid/locks/rate_limiter.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos::limiter_workload {
namespace {

bool step(Worker& worker) {
  const Rate rate(3, 1s);
  const RRateLimiter limiter(worker.client, worker.name, rate);
  if (worker.site.broken) limiter.set_rate(rate.type, rate.permits, rate.interval);

  const Time asked = now();
  const RateDecision decision =
      worker.dice.one_in(3) ? limiter.try_acquire(500ms) : limiter.try_acquire();
  if (!decision) return false;
  worker.site.history.record({.kind = Kind::grant,
                              .object = worker.name,
                              .id = worker.thread_name,
                              .begin = asked,
                              .end = now(),
                              .value = rate.permits,
                              .limit = rate.interval.count()});
  return true;
}

const Enlisted enlisted({.name = "limiter", .step = step});

}  // namespace
}  // namespace redgrid::chaos::limiter_workload
