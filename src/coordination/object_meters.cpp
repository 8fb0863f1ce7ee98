#include "coordination/object_meters.hpp"

#include <string>

#include <redgrid/metrics.hpp>

#include "core/target.hpp"

namespace redgrid::detail {

KindMeter& ObjectMeters::of(const Kind& kind) noexcept {
  for (std::size_t i = 0; i < most_kinds; ++i) {
    const Kind* owner = kinds_[i].load();
    if (owner == nullptr && kinds_[i].compare_exchange_strong(owner, &kind)) owner = &kind;
    if (owner == &kind) return meters_[i];
  }
  return meters_.back();
}

void ObjectMeters::report(Metrics& metrics) const {
  metrics.cache_misses = cache_misses.value();
  metrics.leader_terms = leader_terms.value();
  metrics.leader_skips = leader_skips.value();
  for (std::size_t i = 0; i < most_kinds && kinds_[i] != nullptr; ++i) {
    const std::string type(kinds_[i].load()->label);
    const KindMeter& meter = meters_[i];

    WaitMetrics& waits = metrics.waits[type];
    waits.waiting += static_cast<std::uint64_t>(meter.waiting.value());
    meter.wait_time.add_to(waits.time);
    if (waits.waiting == 0 && waits.time.count() == 0) metrics.waits.erase(type);

    if (meter.granted.value() == 0) continue;
    HoldMetrics& holds = metrics.holds[type];
    holds.granted += meter.granted.value();
    holds.lost += meter.lost.value();
    holds.renewal_failures += meter.renewal_failures.value();
    meter.hold_time.add_to(holds.time);
  }
}

KindMeter& meter_of(const Target& object) {
  return object.engine->service<ObjectMeters>().of(*object.kind);
}

}  // namespace redgrid::detail
