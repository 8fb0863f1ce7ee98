#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/counter.hpp"
#include "core/engine.hpp"

namespace redgrid {
struct Metrics;
}

namespace redgrid::detail {

/// The waits and the holds of one type of object.
struct KindMeter {
  Counter<Writers::concurrent, std::int64_t> waiting;
  Timings<Writers::concurrent> wait_time;

  // Written under the watchdog's lock.
  Counter<Writers::in_turn> granted;
  Counter<Writers::in_turn> lost;
  Counter<Writers::in_turn> renewal_failures;
  Timings<Writers::in_turn> hold_time;
};

/// Counts what a client's objects do, by type and never by name. Thread-safe, and takes no lock.
class ObjectMeters final : public Service {
 public:
  explicit ObjectMeters(Engine& /*engine*/) {}

  KindMeter& of(const Kind& kind) noexcept;
  void report(Metrics& metrics) const;

  Counter<Writers::concurrent> cache_misses;
  Counter<Writers::concurrent> leader_terms;
  Counter<Writers::concurrent> leader_skips;

 private:
  // Several times as many as there are types that wait or hold.
  static constexpr std::size_t most_kinds = 64;

  /// In the order of their first use, which is also that of `meters_`.
  std::array<std::atomic<const Kind*>, most_kinds> kinds_{};
  /// The last is for any further kinds, and is not reported.
  std::array<KindMeter, most_kinds + 1> meters_;
};

/// The meter of an object's type, in its client.
KindMeter& meter_of(const Target& object);

}  // namespace redgrid::detail
