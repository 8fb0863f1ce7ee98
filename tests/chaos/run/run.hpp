#pragma once

#include <chrono>

#include "chaos/history/history.hpp"
#include "chaos/nemesis/client_process.hpp"

namespace redgrid::chaos {

/// How long a run goes on: until both its time is up and it has had its faults.
struct Extent {
  std::chrono::milliseconds time;
  /// With none, the nemesis stays away.
  int faults = 0;
};

/// Starts a deployment and its clients, and has them work in rounds. After each round all faults
/// are repaired, the clients come to rest, and their resources are measured.
History run(const Script& script, Extent extent);

}  // namespace redgrid::chaos
