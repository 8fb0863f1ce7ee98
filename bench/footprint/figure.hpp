#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench::footprint {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Milliseconds = std::chrono::duration<double, std::milli>;

/// A measurement, and the most that it may be.
struct Figure {
  std::string what;
  double value;
  const char* unit;
  std::optional<double> limit{};
};

using Figures = std::vector<Figure>;

/// What every measurement is told.
struct Setting {
  /// Whether to use tiny sizes, which only show that it runs.
  bool smoke;
  int client_core;

  template <class T>
  [[nodiscard]] T sized(T full, T tiny) const {
    return smoke ? tiny : full;
  }
};

inline void require(bool right, const char* problem) {
  if (!right) throw std::runtime_error(problem);
}

// Each starts its servers on the core that it is called on, and then moves to the client's.
Figures start(const Setting& setting);
Figures resources(const Setting& setting);
Figures held_locks(const Setting& setting);
Figures handles(const Setting& setting);
Figures sentinel_failover(const Setting& setting);
Figures cluster_failover(const Setting& setting);
Figures expired_event(const Setting& setting);
Figures mass_expiry(const Setting& setting);
Figures delayed_arrival(const Setting& setting);
Figures compile_user_file(const Setting& setting);
Figures build_library(const Setting& setting);

}  // namespace bench::footprint
