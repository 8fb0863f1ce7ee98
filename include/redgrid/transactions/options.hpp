#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include <redgrid/duration.hpp>

namespace redgrid {

/// What a transaction does with writes to several of a cluster's slots.
enum class Atomicity : std::uint8_t {
  whole,     ///< It refuses them.
  per_slot,  ///< It commits one slot after another, and may fail in between.
};

/// A transaction's settings.
struct TransactionOptions {
  /// The time from the transaction's start to its commit, waits included. Its locks expire then.
  /// With `Duration::forever()` the watchdog renews them instead.
  Duration timeout = std::chrono::seconds(5);
  /// How long to wait for the answer to a commit. Unset means `Config::timeout`.
  std::optional<Duration> response_timeout{};
  /// How often a commit that got no answer is sent again.
  unsigned retry_attempts = 3;
  /// How many replicas must have the commit. Unset follows `Config::replica_acks` and its timeout.
  std::optional<unsigned> replica_acks{};
  /// How long to wait for `replica_acks`.
  Duration replica_ack_timeout = std::chrono::seconds(5);
  Atomicity atomicity = Atomicity::whole;
  /// For how long `run_transaction` starts again after conflicts.
  Duration conflict_timeout = std::chrono::seconds(30);
};

}  // namespace redgrid
