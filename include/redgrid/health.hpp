#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <redgrid/duration.hpp>
#include <redgrid/future.hpp>

namespace redgrid {

class Client;

/// Whether a client can reach all its masters.
struct Health {
  /// A line for each master that did not answer, or for why none was asked.
  std::vector<std::string> problems;

  /// Whether there is no problem.
  [[nodiscard]] bool ok() const noexcept { return problems.empty(); }
};

/// Sends a `PING` to every master, behind the calls that already wait for it, and waits for up to
/// `timeout`. Any failure, a shutdown included, is a problem in the result and is not thrown.
[[nodiscard]] Health check_health(const Client& client, Duration timeout = std::chrono::seconds(1));

/// The same without waiting. Only after a `fork()` does the future have an error.
Future<Health> check_health_async(const Client& client, Duration timeout = std::chrono::seconds(1));

}  // namespace redgrid
