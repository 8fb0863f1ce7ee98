#include <algorithm>
#include <cstdint>
#include <string>

#include <redgrid/detail/handle.hpp>
#include <redgrid/metrics.hpp>

#include "collections/local_cache/cache.hpp"
#include "coordination/object_meters.hpp"
#include "coordination/watchdog.hpp"
#include "executor/command_meters.hpp"
#include "executor/server_meters.hpp"

namespace redgrid {
namespace detail {
namespace {

void report_present_holds(Engine& engine, Metrics& metrics) {
  for (const auto& hold : engine.service<Watchdog>().holds()) {
    const Nanoseconds left = hold->time_left();
    if (left == 0ns) continue;
    HoldMetrics& holds = metrics.holds[std::string(hold->scope().target->kind->label)];
    ++holds.held;
    holds.shortest_lease = std::min(left, holds.shortest_lease.value_or(left));
    metrics.permits_in_use += static_cast<std::uint64_t>(hold->permits());
  }
}

Metrics snapshot(const Scope& client) {
  Engine& engine = engine_of(client);
  // A thread that is gone may have held one of the locks.
  if (engine.forked()) throw client.error(Errc::forked, explain_refusal(Errc::forked));
  Metrics metrics;
  engine.service<CommandMeters>().report(metrics.commands);
  engine.service<ServerMeters>().report(metrics);
  report_present_holds(engine, metrics);
  engine.service<ObjectMeters>().report(metrics);
  metrics.cache_hits = local_cache::total_hits(engine);
  return metrics;
}

}  // namespace
}  // namespace detail

Metrics metrics(const Client& client) { return detail::snapshot(detail::Binding(client).scope); }

}  // namespace redgrid
