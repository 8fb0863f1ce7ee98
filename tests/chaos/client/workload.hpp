#pragma once

#include <string_view>
#include <vector>

#include "chaos/client/worker.hpp"

namespace redgrid::chaos {

/// A way to use one kind of object. Each function may throw `Error`, and is then called again.
struct Workload {
  std::string_view name;
  /// One piece of work. False if Redis answered but there was nothing to get.
  bool (*step)(Worker&);
  /// In each process.
  int threads = 1;
  /// Whether a process takes part.
  bool (*suits)(const Site&) = [](const Site&) { return true; };
  /// Called in each process while all are at rest.
  void (*inspect)(Worker&) = [](Worker&) {};
  /// Called in one process at the end.
  void (*audit)(Worker&) = [](Worker&) {};
};

/// All that the files of `workloads/` have enlisted.
inline std::vector<Workload>& workloads() {
  static std::vector<Workload> all;
  return all;
}

struct Enlisted {
  explicit Enlisted(const Workload& workload) { workloads().push_back(workload); }
};

}  // namespace redgrid::chaos
