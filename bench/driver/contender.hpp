#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

#include <redgrid/testing/process.hpp>

#include "machine.hpp"
#include "results.hpp"
#include "rows.hpp"

namespace bench {

/// How long a row is run.
struct Schedule {
  std::chrono::milliseconds warm_up;
  std::chrono::milliseconds window;
  int windows;
};

/// A contender's program, which lives from row to row so that a JVM stays compiled.
///
/// It only makes load and counts. The method is all here, and so the same for every language. Each
/// request is a line, and gets one line back:
///
///     start WORKLOAD HOST PORT CLUSTER CLIENTS CALLERS   "started", once the load runs
///     count SHARE   its clock in nanoseconds, then each client's operations so far; from now on
///                   it times a pass of its loop for that share of the operations
///     stop          the times taken, in nanoseconds, once it has checked the results
///
/// On a wrong result it explains on standard error, and exits.
class Contender {
 public:
  Contender(std::filesystem::path program, int core) : program_(std::move(program)), core_(core) {}

  [[nodiscard]] bool installed() const { return exists(program_); }

  /// Throws if the program fails or hangs, and starts it afresh for the next row.
  Result measure(const Row& row, Servers& servers, const Schedule& schedule);

 private:
  struct Tally;

  Result run(const Row& row, Servers& servers, const Schedule& schedule);
  Tally count(const Servers& servers, double sampled_share);
  std::string ask(const std::string& request);

  std::filesystem::path program_;
  int core_;
  std::optional<redgrid::testing::Process> process_;
};

}  // namespace bench
