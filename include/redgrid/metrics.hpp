#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <redgrid/error.hpp>
#include <redgrid/histogram.hpp>

namespace redgrid {

class Client;

/// What a client's calls have come to. A step of a lock or a renewal is a call too.
struct CommandMetrics {
  /// From writing each call to reading its reply. Calls that wait on the server are left out.
  Histogram latency;
  /// How many requests those calls were merged into.
  std::uint64_t requests = 0;
  /// Calls that were sent again, after a refusal, a redirection or a lost connection.
  std::uint64_t retries = 0;
  /// Calls that failed, by cause. A cause that has not occurred is absent.
  std::map<Errc, std::uint64_t> errors;
};

/// A server that the client uses now.
struct ServerMetrics {
  std::string address;
  /// Whether it is only read from.
  bool replica = false;
  /// Whether the shared connection is up.
  bool connected = false;
};

/// The waits for one type of object. An attempt that succeeds or gives up at once is no wait.
struct WaitMetrics {
  /// How many callers wait now.
  std::uint64_t waiting = 0;
  /// The length of each wait that has ended, in whatever way.
  Histogram time;
};

/// The leased holds on one type of object: locks, permits or leaderships.
struct HoldMetrics {
  std::uint64_t granted = 0;
  /// Holds that ended without a release, a fixed lease that ran out included.
  std::uint64_t lost = 0;
  /// Renewals, and checks of a fixed lease, that ended with an error.
  std::uint64_t renewal_failures = 0;
  /// How many are held now.
  std::uint64_t held = 0;
  /// The least time for which one of those is still certain to be good.
  std::optional<std::chrono::nanoseconds> shortest_lease;
  /// The length of each hold that has ended.
  Histogram time;
};

/// One client's counters since it was made, and its present state.
struct Metrics {
  CommandMetrics commands;

  std::vector<ServerMetrics> servers;
  /// How often a server's shared connection was made again.
  std::uint64_t reconnects = 0;
  /// How often a master was replaced.
  std::uint64_t failovers = 0;
  /// The calls that are queued or unanswered on the shared connections, and their size.
  std::size_t backlog = 0;
  std::size_t backlog_bytes = 0;

  /// By type of object, such as `RLock`. A type that has had no wait is absent.
  std::map<std::string, WaitMetrics, std::less<>> waits;
  /// Likewise.
  std::map<std::string, HoldMetrics, std::less<>> holds;
  /// The leased permits that the client's guards hold now.
  std::uint64_t permits_in_use = 0;

  /// Keys that a local cache served, and keys that it had to wait for.
  std::uint64_t cache_hits = 0;
  std::uint64_t cache_misses = 0;

  /// How often this client became a leader, and how often it stood and was passed over.
  std::uint64_t leader_terms = 0;
  std::uint64_t leader_skips = 0;
};

/// Takes a snapshot. It sends nothing, and works after a shutdown, but not after a `fork()`.
/// Each number is read by itself, so two may differ by what happened in between.
[[nodiscard]] Metrics metrics(const Client& client);

/// Prometheus's text format, version 0.0.4.
[[nodiscard]] std::string to_prometheus(const Metrics& snapshot);

/// The same for several clients. Each sample gets its snapshot's name as the label `client`.
[[nodiscard]] std::string to_prometheus(const std::map<std::string, Metrics>& by_client);

}  // namespace redgrid
