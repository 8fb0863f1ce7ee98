#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include <sys/types.h>

#include <redgrid/testing/cluster.hpp>
#include <redgrid/testing/redis_server.hpp>

namespace bench {

/// Pins this thread, and so the servers that it starts, to the first core that it may use. Returns
/// the second, for the contenders.
int pin_to_server_core();

/// Pins this thread, and so the threads and processes that it starts.
void pin_to(int core);

/// The CPU time of all of a process's threads, the kernel's part included.
std::chrono::nanoseconds cpu_time(pid_t process);

/// The private server, or cluster, that rows run on.
class Servers {
 public:
  explicit Servers(bool cluster);
  Servers(Servers&&) = delete;

  [[nodiscard]] std::uint16_t port() const { return nodes_.front().port(); }
  [[nodiscard]] std::chrono::nanoseconds cpu_time() const;
  /// Deletes all keys and scripts.
  void clear();

 private:
  std::optional<redgrid::testing::RedisServer> single_;
  std::optional<redgrid::testing::Cluster> cluster_;
  std::span<redgrid::testing::RedisServer> nodes_;
};

}  // namespace bench
